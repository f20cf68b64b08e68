import { defaulted, defineSpec, listOf, oneOf } from '#protocol/spec.ts'
import { kernel } from '../arguments.ts'

export const checkBoot = defineSpec({
  name: 'check_boot',
  about:
    'Fails if the host would not come back from a reboot as a working node. What it cannot check is listed as ' +
    'unverified.',
  args: {
    kernel,
    skip: defaulted(
      listOf(oneOf('boot_entry', 'modules', 'swap', 'sysctls', 'certificates')),
      [],
      'Checks to leave out.',
    ),
  },
})
