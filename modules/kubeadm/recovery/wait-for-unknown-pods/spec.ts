import { defaulted, defineSpec, defineStep, integer, signature } from '#protocol/spec.ts'
import { nodeName } from '../../arguments.ts'

export const waitForUnknownPods = defineSpec({
  name: 'wait_for_unknown_pods',
  about: 'Waits until the host runs no pod that the API does not know. kubelet ends those after it has been restarted.',
  args: { node: nodeName, timeout: defaulted(integer, 180, 'Seconds to wait.') },
  agent: signature<{ uids: string[] }>(),
})

/** The UIDs of the pods that run on the host, other than static ones. */
export const listRunningPods = defineStep<{}, { uids: string[] }>('list_running_pods')

export const findUnknownPods = defineStep<{ node: string; uids: string[] }, { uids: string[] }>('find_unknown_pods')
