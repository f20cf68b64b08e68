import type { KubeReader } from '#agent/api/kube-api.ts'
import { fullName, type Condition, type KubeObject } from '#agent/formats/kube-objects.ts'
import { defineCollector } from '../collector.ts'
import { podsBehind, podState, type Service } from '../shared/cluster/backends.ts'

interface ApiService extends KubeObject {
  spec: { group?: string; version?: string; service?: { namespace: string; name: string } }
  status?: { conditions?: (Condition & { lastTransitionTime?: string })[] }
}

/** The API server registers its own groups with this label, and they are always available. */
const AGGREGATED = { labelSelector: '!kube-aggregator.kubernetes.io/automanaged' }
const MOST_PODS = 3

/** Those that are unavailable. */
export const apiServices = defineCollector({ on: ['control-plane'], fromApi: true }, async (context) => {
  const api = await context.api()
  const all = await api.list<ApiService>('/apis/apiregistration.k8s.io/v1/apiservices', AGGREGATED)
  const failing = all.flatMap(({ metadata, spec: { group, version, service }, status }) => {
    const condition = status?.conditions?.find(({ type }) => type === 'Available')
    if (!service || condition?.status !== 'False') return []
    const { reason, message = '', lastTransitionTime = '' } = condition
    return podsOf(api, service).then((pods) => ({
      name: metadata.name,
      groupVersion: `${group}/${version}`,
      service: fullName(service),
      reason,
      message: message.slice(0, 400),
      since: Date.parse(lastTransitionTime),
      pods,
    }))
  })
  return Promise.all(failing)
})

async function podsOf(api: KubeReader, { namespace, name }: { namespace: string; name: string }) {
  const service = await api.get<Service>(`/api/v1/namespaces/${namespace}/services/${name}`)
  const pods = service ? await podsBehind(api, service) : []
  return pods.slice(0, MOST_PODS).map((pod) => ({ name: fullName(pod.metadata), state: podState(pod) }))
}
