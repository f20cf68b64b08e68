import { CONTROL_PLANE } from '../../../../../protocol/control-plane.ts'
import { messageOf } from '../../../../../protocol/errors.ts'
import type { ClusterView } from '../../../../../protocol/reset.ts'
import { CLUSTER_INFO } from '../../../../cluster/addons.ts'
import { readStaticPods } from '../../../../cluster/static-pods.ts'
import { isLoopback, parseAddress, splitHostPort } from '../../../../formats/address.ts'
import type { Host } from '../../../../host/host.ts'
import { refuse } from '../refuse.ts'
import { endpointOf, kubeadmMinor, minorOf, withoutProxy } from './kubeadm.ts'
import { isJoined, type ResetRecord } from './record.ts'

/** The first and last minor version of kubeadm that reads each version of its configuration. */
const READERS: Record<string, [number, number]> = { v1beta2: [15, 26], v1beta3: [22, 36], v1beta4: [31, Infinity] }
/** These fail on a node that is joined, and the reset cures them. */
const CURED_BY_RESET = /^(?:FileAvailable|DirAvailable|Port)-/
const MEND_CLUSTER_INFO = 'Mend it first: `nodemend doctor` shows how.'

/** Refuses what would make the join fail once the node is wiped. Gives warnings. */
export async function proveJoin(
  host: Host,
  node: ResetRecord,
  view: ClusterView,
  ignored: string[],
): Promise<string[]> {
  if (!view.clusterInfo?.server) refuse('kube-public/cluster-info names no API server', MEND_CLUSTER_INFO)
  if (!bare(view.clusterInfo.ca).includes(bare(view.ca))) {
    refuse("kube-public/cluster-info holds another CA than the cluster's", MEND_CLUSTER_INFO)
  }
  if (node.controlPlane && !view.controlPlaneEndpoint) {
    refuse(
      'No control plane can join a cluster without a controlPlaneEndpoint',
      'Set one in the ConfigMap kubeadm-config.',
    )
  }
  if (node.controlPlane && !view.sharedKeys['ca.key']) {
    refuse("The cluster's CA is external, so a join cannot issue a control plane's certificates", 'Rejoin it by hand.')
  }
  requireAddresses(host, node)
  for (const endpoint of new Set([endpointOf(view), new URL(view.clusterInfo.server).host]))
    await reach(host, endpoint, view)
  const warnings = await compareVersions(host, node, view)
  if (isJoined(host)) await tryKubeadmChecks(host, node, view, ignored)
  return warnings
}

function bare(pem = ''): string {
  return pem.replace(/\s/g, '')
}

function requireAddresses(host: Host, { controlPlane, kubeletFlags }: ResetRecord): void {
  const held = host
    .network()
    .addresses()
    .map(({ address }) => parseAddress(address)?.text)
  const nodeIps = kubeletFlags.flatMap(([name, value]) => (name === 'node-ip' ? value.split(',') : []))
  const lost = [controlPlane?.advertiseAddress ?? '', ...nodeIps]
    .map(parseAddress)
    .find((address) => address?.bits && !held.includes(address.text))
  if (lost)
    refuse(
      `The node is set to use ${lost.text}, which this host does not hold`,
      'Mend its addresses first: see `nodemend doctor`.',
    )
}

/** The request with which a join begins. */
async function reach(host: Host, endpoint: string, { ca }: ClusterView): Promise<void> {
  const network = host.network()
  const answer = await network
    .probe(`https://${endpoint}${CLUSTER_INFO}`, { ca, seconds: 5 })
    .then(({ status }) => status === 200 || `${endpoint} answers ${status} when asked for cluster-info`, messageOf)
  if (answer !== true) {
    refuse(
      `This node could not join again: ${answer}`,
      'Mend the endpoint, or its address in kube-public/cluster-info, first.',
    )
  }
  const local = (await network.resolve(splitHostPort(endpoint).host))
    .map(parseAddress)
    .every((each) => each && isLoopback(each))
  const balancer = local && readStaticPods(host).find(({ name }) => !CONTROL_PLANE.includes(name))
  if (balancer) {
    refuse(
      `The endpoint ${endpoint} is on this node, and the reset would end ${balancer.name}, which may serve it`,
      'Rejoin it by hand.',
    )
  }
}

async function compareVersions(host: Host, node: ResetRecord, view: ClusterView): Promise<string[]> {
  const [own, cluster] = [await kubeadmMinor(host), minorOf(view.kubernetesVersion ?? '')]
  if (!view.configVersion)
    refuse(
      'The cluster has no ConfigMap kubeadm-config, which a join reads',
      'Restore it with `kubeadm init phase upload-config`.',
    )
  const [first, last] = READERS[view.configVersion.split('/')[1]!] ?? [0, Infinity]
  const skew = `This node has kubeadm 1.${own}, and the cluster is at ${view.kubernetesVersion}`
  if (own < first || own > last || (node.controlPlane && own < cluster))
    refuse(skew, "Install the cluster's version of kubeadm.")
  return own === cluster ? [] : [skew]
}

/** kubeadm's own checks of the host. It stops after them, because kubelet.conf exists, so any token will do. */
async function tryKubeadmChecks(host: Host, node: ResetRecord, view: ClusterView, ignored: string[]): Promise<void> {
  const { stderr } = await host.query(
    [
      ...'kubeadm join phase preflight --token=unused.unusedunusedunus'.split(' '),
      endpointOf(view),
      `--discovery-token-ca-cert-hash=sha256:${'0'.repeat(64)}`,
      `--cri-socket=unix://${node.criSocket}`,
      `--node-name=${node.name}`,
    ],
    { env: withoutProxy(host), timeout: 60 },
  )
  const passed = ignored.map((name) => name.toLowerCase())
  const failed = [...stderr.matchAll(/\[ERROR ([^\]]+)\]: (.*)/g)].filter(
    ([, name = '']) => !CURED_BY_RESET.test(name) && !passed.includes(name.toLowerCase()) && !passed.includes('all'),
  )
  if (failed.length === 0) return
  const names = [...ignored, ...new Set(failed.map(([, name]) => name))].join(',')
  refuse(
    `kubeadm would not let this node join again: ${failed.map(([, name, text]) => `${name}: ${text}`).join('; ')}`,
    `Mend that, or pass over it with \`-e join_ignore_preflight_errors=${names}\`.`,
  )
}
