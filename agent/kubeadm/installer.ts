// Who built the node, by what it left behind.
import type { Mark } from '#protocol/topology.ts'
import type { HasFiles } from '../api/host.ts'
import type { Node } from '../formats/kube-objects.ts'
import { readKubelet } from './kubelet.ts'

/** A path, and what its text must hold if being there is not enough. */
const MARKS: [name: Mark['name'], path: string, text?: RegExp][] = [
  ['kubespray', '/etc/kubernetes/kubelet.env'],
  ['kubespray', '/etc/kubernetes/kubeadm-client.conf'],
  ['kubespray', '/etc/etcd.env', /^ETCDCTL_CACERT=\/etc\/ssl\/etcd\/ssl\//m],
  ['KubeKey', '/etc/hosts', /^# kubekey\b/m],
  ['KubeKey', '/etc/kubekey'],
  ['sealos', '/var/lib/sealos'],
  ['sealos', '/etc/kubernetes/manifests/kube-sealos-lvscare.yaml'],
  ['sealos', '/etc/kubernetes/manifests/kube-sealyun-lvscare.yaml'],
  ['Cluster API', '/run/cluster-api'],
  ['Cluster API', '/run/kubeadm/kubeadm-join-config.yaml'],
]
const MACHINE = 'cluster.x-k8s.io/machine'

/** With the node's Node, also what only the cluster knows: Cluster API's files do not outlast a reboot. */
export function findInstallers({ files }: HasFiles, node?: Node): Mark[] {
  const inFiles = MARKS.filter(([, path, text]) => files.stat(path) && (!text || text.test(files.readText(path) ?? '')))
  const all = [...marksOnNode(node), ...inFiles.map(([name, mark]) => ({ name, mark }))]
  // KubeKey sets etcd up as kubespray does.
  const shared = all.some(({ name }) => name === 'KubeKey') ? '/etc/etcd.env' : undefined
  return all.filter((each) => each === all.find(({ name }) => name === each.name) && each.mark !== shared)
}

export function marksOnNode(node: Node | undefined): Mark[] {
  return node?.metadata.annotations?.[MACHINE]
    ? [{ name: 'Cluster API', mark: `the Node's annotation ${MACHINE}` }]
    : []
}

/** `external`, or the name of one that is built into an old kubelet. */
export function readCloudProvider(host: HasFiles): string | undefined {
  return readKubelet(host).flags['cloud-provider'] || undefined
}
