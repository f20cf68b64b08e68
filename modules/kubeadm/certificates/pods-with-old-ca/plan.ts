import type { Planner } from '#agent/api/plan.ts'
import { controllerOf, fullName, selects, type ConfigMap, type Pod } from '#agent/formats/kube-objects.ts'
import { groupBy } from '#lib/data.ts'
import { count, listSome } from '#lib/words.ts'
import { networkWorkloads } from '../../addresses/cluster-objects.ts'
import { parseCas } from '../replace-cas.ts'
import { holdsOldCa, listRootCaMaps, ROOT_CA_MAP } from '../root-ca-maps.ts'
import type * as specs from './spec.ts'

const UNFINISHED = 'spec.nodeName!=,status.phase!=Succeeded,status.phase!=Failed'

export const podsWithOldCa: Planner<typeof specs.podsWithOldCa> = async ({ certificates }, host) => {
  const cas = parseCas(certificates)
  const [maps, pods, network] = await Promise.all([
    listRootCaMaps(host),
    host.api().list<Pod>('/api/v1/pods', { fieldSelector: UNFINISHED }),
    networkWorkloads(host),
  ])
  // In a preview the new CA is yet to come.
  const renewedAt = new Map(
    maps.map((map) => [map.metadata.namespace, holdsOldCa(map, cas) ? Infinity : editedAt(map)]),
  )
  const old = pods.filter((pod) => {
    const { namespace, creationTimestamp } = pod.metadata
    return controllerOf(pod)?.kind !== 'Node' && Date.parse(creationTimestamp!) < (renewedAt.get(namespace) ?? 0)
  })
  const isSystemPod = ({ metadata: { namespace, labels } }: Pod) =>
    (namespace === 'kube-system' && labels?.['k8s-app'] === 'kube-dns') ||
    network.some(({ workload }) => workload.metadata.namespace === namespace && selects(workload.spec.selector, labels))
  const byNode = groupBy(old.filter(isSystemPod), ({ spec }) => spec.nodeName!)
  const uids = byNode.map((here) => [here[0]!.spec.nodeName!, here.map(({ metadata }) => metadata.uid!)] as const)
  const others = old.filter((pod) => !isSystemPod(pod)).map(({ metadata }) => fullName(metadata))
  const warning =
    `The old CA may still be in the memory of ${count(others.length, 'other pod')}: ${listSome(others)}. ` +
    'Restart those that call the API, since they fail once it has expired.'
  return {
    result: { uids: Object.fromEntries(uids) },
    warnings: others.length > 0 ? [warning] : [],
    unverified: maps.length > 0 ? [] : [`which pods have the old CA, since the cluster has no ${ROOT_CA_MAP}`],
  }
}

/** By the API server's clock, which also dates the pods. */
function editedAt({ metadata }: ConfigMap): number {
  const entries: { time?: string; fieldsV1?: unknown }[] = metadata.managedFields ?? []
  const ofData = entries.filter(({ fieldsV1 }) => JSON.stringify(fieldsV1 ?? {}).includes('"f:ca.crt"'))
  return Math.max(0, ...ofData.flatMap(({ time }) => (time ? Date.parse(time) : [])))
}
