import { defineSpec, defineStep, signature } from '#protocol/spec.ts'
import { newest, origin, version, type Offered } from '../arguments.ts'

export const fetchRelease = defineSpec({
  name: 'fetch_release',
  about:
    "Puts kubeadm and kubelet of a version into the host's state folder, where they can be asked and run without " +
    'being installed. It does not count as a change. A preview fetches nothing, unless the task has `check_mode: false`.',
  args: { version, ...origin, newest },
  agent: signature<Offered>(),
  driftResult: {},
})

/** The latest version in the repository of a minor one, which `version` names with any patch level. */
export const findRelease = defineStep<
  { version: string; package_repository?: string; newest: string },
  { latest: string }
>('find_release')
