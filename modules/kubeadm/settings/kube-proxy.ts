// kube-proxy reads its ConfigMap only when it starts, so a change is dated, and older pods are recreated.
import type { Change, Host } from '#agent/api/plan.ts'
import type { ConfigMap, Pod, Workload } from '#agent/formats/kube-objects.ts'
import { KUBE_PROXY, KUBE_PROXY_CONFIG } from '#agent/kubeadm/addons.ts'
import { podsOf } from '#agent/kubeadm/cni.ts'

const CHANGED = 'nodemend.io/changed'

export async function kubeProxyPods(host: Host): Promise<Pod[]> {
  const daemonSet = await host.api().get<Workload>(KUBE_PROXY)
  return daemonSet ? podsOf(host, daemonSet) : []
}

/** `stale` are the nodes whose pod has not read the result. */
export async function editKubeProxy(host: Host, stored: ConfigMap, key: string, to: string, why: string) {
  const [from, changed] = [stored.data![key], stored.metadata.annotations?.[CHANGED]]
  // A pod's age is given in whole seconds.
  const now = new Date().toISOString().replace(/\.\d+/, '')
  const edits = [
    { at: ['data', key], from, to },
    { at: ['metadata', 'annotations', CHANGED], from: changed, to: now },
  ]
  const changes: Change[] = from === to ? [] : [{ kind: 'api-patch', path: KUBE_PROXY_CONFIG, edits, why }]
  const pods = (await kubeProxyPods(host)).filter(
    ({ metadata }) => from !== to || metadata.creationTimestamp! < (changed ?? ''),
  )
  return { changes, stale: pods.flatMap(({ spec }) => spec.nodeName ?? []).sort() }
}
