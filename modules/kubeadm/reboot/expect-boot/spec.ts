import { defineSpec } from '#protocol/spec.ts'
import { kernel } from '../arguments.ts'

export const expectBoot = defineSpec({
  name: 'expect_boot',
  about: 'Records on the host that it is about to boot this kernel, so that no later run reboots it in a loop.',
  args: { kernel },
})
