import type { Change, Host, Plan, Planner, Wait } from '#agent/api/plan.ts'
import { fullName, isReady, type Pod } from '#agent/formats/kube-objects.ts'
import { podsOf } from '#agent/kubeadm/cni.ts'
import { networkWorkloads } from '../cluster-objects.ts'
import { isUnderWay } from '../mapping.ts'
import type * as specs from './spec.ts'

export const restartNetworkPods: Planner<typeof specs.restartNetworkPods> = ({ mapping, nodes }, host) => {
  if (!isUnderWay(mapping)) return {}
  const everywhere = mapping.endpoint !== undefined || mapping.pairs.some(({ controlPlane }) => controlPlane)
  const affected = new Set(
    nodes.map(({ name }) => name).filter((name) => everywhere || mapping.pairs.some(({ node }) => node === name)),
  )
  return recreateNetworkPods(host, affected, mapping.objectsAt ? Date.parse(mapping.objectsAt) : Date.now())
}

/** Those on these nodes that are older than `since`. */
export async function recreateNetworkPods(host: Host, affected: Set<string>, since: number): Promise<Plan> {
  // A pod's age is given in whole seconds.
  const mappedAt = Math.floor(since / 1000) * 1000
  const changes: Change[] = []
  const waits: Wait[] = []
  const heardFrom = new Set<string>()
  for (const { path, workload } of await networkWorkloads(host)) {
    const podsHere = async () =>
      (await podsOf(host, workload)).filter(({ spec: { nodeName = '' } }) => affected.has(nodeName))
    const pods = await podsHere()
    const old = pods.filter(({ metadata }) => Date.parse(metadata.creationTimestamp!) < mappedAt)
    const labels = workload.spec.selector.matchLabels ?? {}
    for (const { metadata, spec } of old.filter((pod) => !pod.metadata.deletionTimestamp)) {
      const { namespace, name } = metadata
      changes.push({ kind: 'recreate-pod', namespace: namespace!, name, node: spec.nodeName!, labels })
    }
    const wanted = path.includes('/daemonsets/') ? new Set(pods.map((pod) => pod.spec.nodeName!)) : []
    const isNew = (pod: Pod) => isReady(pod) && !old.some(({ metadata }) => metadata.uid === pod.metadata.uid)
    waits.push({
      what: `new pods of ${fullName(workload.metadata)}`,
      timeout: 300,
      hint: `See \`kubectl -n ${workload.metadata.namespace} describe pods\`.`,
      async until() {
        const ready = (await podsHere()).filter(isNew)
        for (const { metadata, spec } of ready)
          if (!pods.some((pod) => pod.metadata.uid === metadata.uid)) heardFrom.add(spec.nodeName!)
        const served = new Set(ready.map((pod) => pod.spec.nodeName))
        const late = [...wanted].filter((node) => !served.has(node))
        return late.length === 0 || `none is ready on ${late.slice(0, 5).join(', ')}`
      },
    })
  }
  return { changes, waits, result: () => ({ heard_from: [...heardFrom].sort() }) }
}
