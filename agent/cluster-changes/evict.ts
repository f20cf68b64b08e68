import { isError, NodemendError } from '#lib/errors.ts'
import { pause, unlessAborted } from '#lib/stopping.ts'
import type { ChangeOf } from '#protocol/change.ts'
import type { ChangeHandler } from '../changes/handler.ts'
import { ApiError } from '../clients/kube-api.ts'
import { fullName, isReady, nodePath, podPath, type Node, type Pod } from '../formats/kube-objects.ts'
import type { WritableHost } from '../os/writable-host.ts'

type Target = ChangeOf<'evict'>['pods'][number]

const PAUSE_MS = 1000
const MOST_REASONS = 5

export const evict: ChangeHandler<ChangeOf<'evict'>> = {
  live: true,
  summary: ({ pods }) => `evict ${pods.map(fullName).join(', ')}`,
  // Their controllers have made them again elsewhere.
  undo: 'nothing',
  async apply({ pods, timeout }, host) {
    const { minor } = (await host.api().get<{ minor: string }>('/version'))!
    const apiVersion = parseInt(minor) >= 22 ? 'policy/v1' : 'policy/v1beta1'
    const deadline = Date.now() + timeout * 1000
    let left = pods
    for (;;) {
      const obstacles = await unlessAborted(host.stopping, () =>
        Promise.all(left.map((pod) => advance(host, pod, apiVersion))),
      )
      const report = left.flatMap((pod, index) => (obstacles[index] ? `${fullName(pod)}: ${obstacles[index]}` : []))
      left = left.filter((_, index) => obstacles[index])
      if (left.length === 0) return
      if (Date.now() >= deadline || host.signal.aborted) {
        throw new NodemendError('timeout', `The drain did not end in ${timeout} s. ${report.join('; ')}`, {
          hint: 'Give the workload room elsewhere or relax its disruption budget, or allow more time.',
        })
      }
      host.progress(
        `${left.length} of ${pods.length} pods to go; ${report.slice(0, MOST_REASONS).join('; ')}`,
        deadline,
      )
      await pause(PAUSE_MS, host.stopping)
    }
  },
}

/** Takes the pod a step further, and says what keeps it, if it is still there. */
async function advance(host: WritableHost, target: Target, apiVersion: string): Promise<string | undefined> {
  const { name, namespace, uid } = target
  const api = host.api()
  try {
    const pod = await api.get<Pod>(podPath(target))
    if (pod?.metadata.uid !== uid) return undefined
    if (pod.metadata.deletionTimestamp) {
      // Only kubelet can confirm a pod's end, so on a node that is down there is nothing to wait for.
      const node = await api.get<Node>(nodePath(pod.spec.nodeName!))
      if (!node || !isReady(node)) return undefined
    } else {
      host.stopping.throwIfAborted()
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
