import type { KubeReader } from '#agent/api/kube-api.ts'
import type { Pod, Workload } from '#agent/formats/kube-objects.ts'

const FELIX = '/apis/crd.projectcalico.org/v1/felixconfigurations/default'
const NOT_OF_DAEMON_SETS = { labelSelector: '!controller-revision-hash' }

const isKubeProxy = ({ metadata }: Pod | Workload) => /^kube-proxy(?!-windows)/.test(metadata.name)

/** Undefined while kube-proxy is meant to run somewhere, also as a static pod, or Calico does its work. */
export async function kubeProxyAbsence(api: KubeReader, daemonSets: Workload[]) {
  const own = daemonSets.filter(isKubeProxy)
  // One that its controller has not seen yet has no numbers.
  if (own.some(({ status }) => !status?.observedGeneration || status.desiredNumberScheduled)) return undefined
  const [pods, felix] = await Promise.all([
    api.list<Pod>('/api/v1/namespaces/kube-system/pods', NOT_OF_DAEMON_SETS),
    api.get<{ spec?: { bpfEnabled?: boolean } }>(FELIX),
  ])
  const variables = daemonSets.flatMap(({ spec }) => spec.template.spec.containers.flatMap(({ env = [] }) => env))
  const hasBpf =
    felix?.spec?.bpfEnabled || variables.some(({ name, value }) => name === 'FELIX_BPFENABLED' && value !== 'false')
  if (hasBpf || pods.some((pod) => isKubeProxy(pod) && !pod.metadata.deletionTimestamp)) return undefined
  return own.length > 0 ? ('unscheduled' as const) : ('deleted' as const)
}
