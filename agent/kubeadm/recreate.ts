import type { ChangeOf } from '#protocol/change.ts'
import type { Host } from '../api/host.ts'
import type { Wait } from '../api/plan.ts'
import { fullName, isReady, labelQuery, selects, type Pod, type Workload } from '../formats/kube-objects.ts'

type RecreatePod = ChangeOf<'recreate-pod'>

export function recreate({ metadata, spec }: Pod): RecreatePod[] {
  const { namespace = 'default', name, labels = {}, deletionTimestamp } = metadata
  if (!spec.nodeName || deletionTimestamp) return []
  // Its successor has other values for these.
  const { 'controller-revision-hash': _hash, 'pod-template-generation': _generation, ...lasting } = labels
  return [{ kind: 'recreate-pod', namespace, name, node: spec.nodeName, labels: lasting }]
}

/** Between a pod's end and its successor there is no pod that is not ready, and its controller's counts are old. */
export function podsReplaced(host: Host, change: RecreatePod): Wait {
  return {
    what: `${describePods(change)} to be replaced`,
    timeout: 300,
    hint: `See \`kubectl -n ${change.namespace} get pods -o wide\`.`,
    async until() {
      const here = await podsLike(host, change, change.node)
      if (here.length > 0) return readiness(here)
      const siblings = await podsLike(host, change)
      const daemonSets = await host.api().list<Workload>(`/apis/apps/v1/namespaces/${change.namespace}/daemonsets`)
      const owner = daemonSets.find(({ spec }) => selects(spec.selector, change.labels))
      // Any other controller may put the successor on another node, and one that is gone makes none.
      if (!owner) return readiness(siblings)
      return siblings.length >= (owner.status?.desiredNumberScheduled ?? 0) || 'it has no successor yet'
    },
  }
}

function readiness(pods: Pod[]): true | string {
  const late = pods.find((pod) => pod.metadata.deletionTimestamp || !isReady(pod))
  return late ? `${fullName(late.metadata)} is not ready` : true
}

export function describePods({ namespace, name, labels, node }: RecreatePod): string {
  return `${name ? `pod ${namespace}/${name}` : `the pods ${labelQuery(labels)} of ${namespace}`} on ${node}`
}

export async function podsLike(host: Host, { namespace, name, labels }: RecreatePod, node?: string): Promise<Pod[]> {
  const labelSelector = labelQuery(labels)
  const query = { labelSelector, ...(node && { fieldSelector: `spec.nodeName=${node}` }) }
  const pods = await host.api().list<Pod>(`/api/v1/namespaces/${namespace}/pods`, query)
  // No labels would select every pod.
  return labelSelector ? pods : pods.filter(({ metadata }) => metadata.name === name)
}
