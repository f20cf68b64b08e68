import { defineSpec } from '#protocol/spec.ts'

export const finishBoot = defineSpec({
  name: 'finish_boot',
  about: 'Deletes the record of `expect_boot`, once the node has been verified.',
  args: {},
})
