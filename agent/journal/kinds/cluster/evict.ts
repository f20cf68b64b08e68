import type { ChangeOf } from '../../../../protocol/change.ts'
import { isError, NodemendError } from '../../../../protocol/errors.ts'
import { pause, unlessAborted } from '../../../../protocol/stopping.ts'
import { fullName, isReady, nodePath, podPath, type Node, type Pod } from '../../../formats/kube-objects.ts'
import type { Machine } from '../../../host/host.ts'
import { ApiError } from '../../../host/kube-api.ts'
import type { Kind } from '../kind.ts'

type Target = ChangeOf<'evict'>['pods'][number]

const PAUSE_MS = 1000
const MOST_REASONS = 5

export const evict: Kind<ChangeOf<'evict'>> = {
  live: true,
  summary: ({ pods }) => `evict ${pods.map(fullName).join(', ')}`,
  // Their controllers have made them again elsewhere.
  undo: 'nothing',
  async apply({ pods, timeout }, machine) {
    const { minor } = (await machine.api().get<{ minor: string }>('/version'))!
    const apiVersion = parseInt(minor) >= 22 ? 'policy/v1' : 'policy/v1beta1'
    const deadline = Date.now() + timeout * 1000
    let left = pods
    for (;;) {
      const obstacles = await unlessAborted(machine.stopping, () =>
        Promise.all(left.map((pod) => advance(machine, pod, apiVersion))),
      )
      const report = left.flatMap((pod, index) => (obstacles[index] ? `${fullName(pod)}: ${obstacles[index]}` : []))
      left = left.filter((_, index) => obstacles[index])
      if (left.length === 0) return
      if (Date.now() >= deadline || machine.signal.aborted) {
        throw new NodemendError('timeout', `The drain did not end in ${timeout} s. ${report.join('; ')}`, {
          hint: 'Give the workload room elsewhere or relax its disruption budget, or allow more time.',
        })
      }
      machine.progress(
        `${left.length} of ${pods.length} pods to go; ${report.slice(0, MOST_REASONS).join('; ')}`,
        deadline,
      )
      await pause(PAUSE_MS, machine.stopping)
    }
  },
}

/** Takes the pod a step further, and says what keeps it, if it is still there. */
async function advance(machine: Machine, target: Target, apiVersion: string): Promise<string | undefined> {
  const { name, namespace, uid } = target
  const api = machine.api()
  try {
    const pod = await api.get<Pod>(podPath(target))
    if (pod?.metadata.uid !== uid) return undefined
    if (pod.metadata.deletionTimestamp) {
      // Only kubelet can confirm a pod's end, so on a node that is down there is nothing to wait for.
      const node = await api.get<Node>(nodePath(pod.spec.nodeName!))
      if (!node || !isReady(node)) return undefined
    } else {
      machine.stopping.throwIfAborted()
      const eviction = { apiVersion, kind: 'Eviction', metadata: { name, namespace } }
      await api.post(`${podPath(target)}/eviction`, { ...eviction, deleteOptions: { preconditions: { uid } } })
    }
    return 'it is still terminating'
  } catch (error) {
    if (!(error instanceof ApiError)) {
      if (isError(error, 'api-unreachable')) return error.message
      throw error
    }
    const { status, reason } = error
    if (status === 404) return undefined
    if (status === 409 || status === 429 || (status === 403 && reason.includes('being terminated'))) return reason
    throw error
  }
}
