import type { KubeReader } from '#agent/api/kube-api.ts'
import { isReady, labelQuery, type KubeObject, type Pod } from '#agent/formats/kube-objects.ts'

export interface Service extends KubeObject {
  spec: { clusterIP?: string; selector?: Record<string, string> }
}

/** The pods that a Service selects, without those that have ended or are ending. */
export async function podsBehind(api: KubeReader, { metadata, spec }: Service): Promise<Pod[]> {
  const labelSelector = labelQuery(spec.selector ?? {})
  if (!labelSelector) return []
  const pods = await api.list<Pod>(`/api/v1/namespaces/${metadata.namespace}/pods`, { labelSelector })
  return pods.filter((pod) => !pod.metadata.deletionTimestamp && !/Failed|Succeeded/.test(pod.status?.phase ?? ''))
}

/** Completes "the pod is". */
export function podState(pod: Pod): string {
  if (isReady(pod)) return 'ready'
  if (!pod.spec.nodeName) return 'not scheduled'
  const waiting = pod.status?.containerStatuses?.find(({ state }) => state?.waiting)?.state?.waiting?.reason
  return `${waiting ? `in ${waiting}` : 'not ready'} on ${pod.spec.nodeName}`
}
