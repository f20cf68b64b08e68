import type { Planner } from '#agent/api/plan.ts'
import { controllerOf, fullName, isReady, labelQuery, type Pod } from '#agent/formats/kube-objects.ts'
import { KNOWN_CNIS } from '#agent/kubeadm/cni.ts'
import { recreate } from '#agent/kubeadm/recreate.ts'
import { emptyPlan } from '../../plans.ts'
import type * as specs from './spec.ts'

/** A Job would count its pod as failed, and of an operator nothing is known. */
const REPLACING = ['DaemonSet', 'ReplicaSet', 'StatefulSet', 'ReplicationController']

export const recreatePods: Planner<typeof specs.recreatePods> = async (args, host) => {
  const { node, uids, network, delete_emptydir_data } = args
  const plan = emptyPlan()
  const pods =
    uids.length > 0 ? await host.api().list<Pod>('/api/v1/pods', { fieldSelector: `spec.nodeName=${node}` }) : []
  for (const pod of pods) {
    const { metadata } = pod
    const isNetwork = isNetworkPod(pod)
    if (!uids.includes(metadata.uid!) || isNetwork !== (network ?? isNetwork)) continue
    const obstacle = obstacleTo(pod, isNetwork || delete_emptydir_data)
    if (obstacle) plan.warnings.push(`Pod ${fullName(metadata)} is left as it is: ${obstacle}.`)
    for (const change of obstacle ? [] : recreate(pod)) {
      const siblings = () =>
        host.api().list<Pod>(`/api/v1/namespaces/${change.namespace}/pods`, {
          labelSelector: labelQuery(change.labels),
          ...(controllerOf(pod)!.kind === 'DaemonSet' && { fieldSelector: `spec.nodeName=${node}` }),
        })
      // Any other pod that was not ready may have a fault of its own.
      const wanted = isNetwork ? 1 : (await siblings()).filter(isServing).length
      plan.changes.push(change)
      plan.waits.push({
        what: `${fullName(metadata)} to be replaced`,
        timeout: 300,
        hint: `See \`kubectl -n ${change.namespace} get pods -o wide\`.`,
        async until() {
          const now = await siblings()
          if (now.some((each) => each.metadata.uid === metadata.uid)) return 'it has not ended'
          return now.filter(isServing).length >= wanted || 'its successor is not ready'
        },
      })
    }
  }
  return plan
}

export function isNetworkPod(pod: Pod): boolean {
  const { kind, name = '' } = controllerOf(pod) ?? {}
  return kind === 'DaemonSet' && (name === 'kube-proxy' || KNOWN_CNIS.some(({ daemonSets }) => daemonSets.test(name)))
}

function obstacleTo(pod: Pod, mayLoseData: boolean): string | undefined {
  if (!REPLACING.includes(controllerOf(pod)?.kind ?? ''))
    return 'nothing is sure to replace it, so recreate it yourself'
  if (mayLoseData || !pod.spec.volumes?.some(({ emptyDir }) => emptyDir)) return undefined
  return 'it would lose its emptyDir data, which `-e delete_emptydir_data=true` accepts'
}

function isServing(pod: Pod): boolean {
  return isReady(pod) && !pod.metadata.deletionTimestamp
}
