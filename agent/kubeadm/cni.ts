import type { Host } from '../api/host.ts'
import { labelQuery, type Pod, type Workload } from '../formats/kube-objects.ts'

export interface Cni {
  name: string
  /** The names of its DaemonSets. */
  daemonSets: RegExp
  /** The names of its files in /etc/cni/net.d. */
  files: RegExp
}

export interface CniDaemonSet {
  cni: Cni
  /** Its URL path. */
  path: string
  daemonSet: Workload
}

export const CNI_DIR = '/etc/cni/net.d'

export const KNOWN_CNIS: Cni[] = [
  { name: 'flannel', daemonSets: /^(?:kube-)?flannel(?:-ds.*)?$/, files: /^\d+-flannel\.conf(?:list)?$/ },
  { name: 'calico', daemonSets: /^calico-node$/, files: /^(?:\d+-calico\.conf(?:list)?|calico-kubeconfig)$/ },
  { name: 'canal', daemonSets: /^canal$/, files: /^(?:\d+-canal\.conflist|calico-kubeconfig)$/ },
  { name: 'cilium', daemonSets: /^cilium$/, files: /^\d+-cilium(?:-cni)?\.conf(?:list)?$/ },
  { name: 'weave', daemonSets: /^weave-net$/, files: /^\d+-weave\.conf(?:list)?$/ },
  { name: 'kube-router', daemonSets: /^kube-router$/, files: /^\d+-kuberouter\.conf(?:list)?$/ },
  { name: 'antrea', daemonSets: /^antrea-agent$/, files: /^\d+-antrea\.conflist$/ },
]

/** The known CNIs that the cluster runs, in any namespace. */
export async function findCniDaemonSets(host: Host): Promise<CniDaemonSet[]> {
  return cnisAmong(await host.api().list<Workload>('/apis/apps/v1/daemonsets'))
}

export function cnisAmong(all: Workload[]): CniDaemonSet[] {
  return all.flatMap((daemonSet) => {
    const { namespace, name } = daemonSet.metadata
    const cni = KNOWN_CNIS.find(({ daemonSets }) => daemonSets.test(name))
    return cni ? { cni, daemonSet, path: `/apis/apps/v1/namespaces/${namespace}/daemonsets/${name}` } : []
  })
}

/** The pods of a DaemonSet. */
export function podsOf(host: Host, { metadata, spec }: Workload): Promise<Pod[]> {
  const labelSelector = labelQuery(spec.template.metadata?.labels ?? {})
  return host.api().list<Pod>(`/api/v1/namespaces/${metadata.namespace}/pods`, { labelSelector })
}
