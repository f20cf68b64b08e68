import { defaulted, defineSpec, integer, listOf, path } from '#protocol/spec.ts'
import { kernel } from '../arguments.ts'

export const verifyBoot = defineSpec({
  name: 'verify_boot',
  about: 'Fails unless the host runs this kernel and has these paths, and waits for its control plane, if it has one.',
  args: {
    kernel,
    require_paths: defaulted(listOf(path), [], 'Paths that must exist, such as /proc/1/ns/cgroup.'),
    timeout: defaulted(integer, 30, 'Seconds to wait for the paths.'),
  },
  returns: { boot_id: 'The id of the present boot.' },
})
