import { fullName, selects, type KubeObject, type Workload } from '#agent/formats/kube-objects.ts'
import { readKubelet } from '#agent/kubeadm/kubelet.ts'
import { listed } from '#agent/kubeadm/local-etcd.ts'
import { defineCollector } from '../collector.ts'
import { podsBehind, type Service } from '../shared/cluster/backends.ts'

const SYSTEM = 'namespaces/kube-system'
const DNS = { labelSelector: 'k8s-app=kube-dns' }

/** Present only where kubeadm's or kubespray's DNS has lost its Service or all its pods. */
export const missingDns = defineCollector({ on: ['control-plane'], fromApi: true }, async (context) => {
  const api = await context.api()
  const slices = await api.list<{ endpoints?: unknown[] | null }>(
    `/apis/discovery.k8s.io/v1/${SYSTEM}/endpointslices`,
    DNS,
  )
  if (slices.some(({ endpoints }) => endpoints?.length)) return undefined

  const [services, deployments] = await Promise.all([
    api.list<Service>(`/api/v1/${SYSTEM}/services`),
    api.list<Workload>(`/apis/apps/v1/${SYSTEM}/deployments`, DNS),
  ])
  const [deployment] = deployments.sort((a, b) => (b.spec.replicas ?? 1) - (a.spec.replicas ?? 1))
  const labels = deployment?.spec.template.metadata?.labels
  const serves = ({ spec: { selector } }: Service) => selector && selects({ matchLabels: selector }, labels)
  const service = services.find(serves) ?? services.find(({ metadata }) => metadata.labels?.['k8s-app'] === 'kube-dns')
  const nameOf = (object: KubeObject | undefined) => object && fullName(object.metadata)
  const found = { service: nameOf(service), deployment: nameOf(deployment), address: service?.spec.clusterIP }
  if (!service) return deployment && deployment.spec.replicas !== 0 ? found : undefined
  if (!service.spec.selector || (deployment && deployment.spec.replicas !== 0)) return undefined
  return (await podsBehind(api, service)).length === 0 ? found : undefined
})

/** The servers that kubelet gives its pods. */
export const clusterDns = defineCollector({ on: ['control-plane'] }, ({ host }) => {
  const { flags, config } = readKubelet(host)
  return listed(flags['cluster-dns'] ?? String((config as { clusterDNS?: string[] }).clusterDNS ?? ''))
})
