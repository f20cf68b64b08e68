// The checks of a host before anything is installed on it.
import type { Host, PlannerArgs } from '#agent/api/plan.ts'
import { parseAddress, splitHostPort } from '#agent/formats/address.ts'
import { ownAddresses } from '#agent/kubeadm/api-route.ts'
import { hasJoined } from '#agent/kubeadm/kubelet.ts'
import { isControlPlane } from '#agent/kubeadm/static-pods.ts'
import { refuse } from '#lib/errors.ts'
import { clustersEtcdDir } from '../../reset/manifests.ts'
import { fingerprintOf } from '../../reset/pki.ts'
import { MANIFESTS, readRecord } from '../../reset/record.ts'
import type { Join } from '../model.ts'
import { NOTE } from '../note.ts'
import type * as specs from './spec.ts'

type Args = PlannerArgs<typeof specs.checkNewHost>

const CA = '/etc/kubernetes/pki/ca.crt'
const ROLE_LABEL = /^node-role\.kubernetes\.io\/(?:control-plane|master)$/
const RESET = '`nodemend run reset-and-rejoin -e rejoin=false` takes a node out of its cluster.'

export function whatIsDue(host: Host, { name, controlPlane, view }: Args): Join['todo'] {
  const { files } = host
  const stage = NOTE.read(host)?.stage
  // kubeadm may have outlived a killed run, or someone has finished the join. It marks a control plane last.
  const isMarked = Object.keys(view.node?.saved.labels ?? {}).some((label) => ROLE_LABEL.test(label))
  const isWhole = view.node?.ready && hasJoined(host) && isMarked === controlPlane
  if (stage === 'failed' || (stage === 'joining' && !isWhole)) return 'join'
  if (hasJoined(host)) {
    const ca = files.read(CA)
    if (!ca || fingerprintOf(ca) !== fingerprintOf(view.ca)) refuse('This host is a node of another cluster', RESET)
    if (isControlPlane(host) !== controlPlane)
      refuse(
        `This host has joined as a ${controlPlane ? 'worker' : 'control plane'}`,
        `Give that role, or remove it first. ${RESET}`,
      )
    if (!view.node && !stage)
      refuse(`This host has joined, and the cluster has no Node ${name}`, '`nodemend doctor` says why.')
    return stage ? 'verify' : 'nothing'
  }
  if (['saved', 'wiped'].includes(readRecord(host)?.stage ?? ''))
    refuse('A reset of this host is unfinished', 'Run reset-and-rejoin again, which gives the node back what it had.')
  const manifests = files
    .list(MANIFESTS)
    .filter((each) => /^(?:etcd|kube-(?:apiserver|controller-manager|scheduler))\./.test(each))
  const data = controlPlane && view.etcd ? [`${clustersEtcdDir(view)}/member`] : []
  const [left] = [CA, ...manifests.map((each) => `${MANIFESTS}/${each}`), ...data].filter((path) => files.lstat(path))
  if (left)
    refuse(`This host still has ${left} of an earlier cluster`, 'Move it away, once you are sure that nobody needs it.')
  return 'join'
}

/** A Node whose kubelet has gone is taken over, with its labels and its pod range. Gives warnings. */
export async function checkName(host: Host, { name, controlPlane, view }: Args): Promise<string[]> {
  const { node } = view
  if (!node || NOTE.read(host)) return []
  const isElsewhere = node.address && !ownAddresses(host).includes(node.address)
  if (node.ready || (isElsewhere && (await host.network().canConnect(node.address!, 10250, 3))))
    refuse(`The cluster has a living Node named ${name}`, 'Give this host another name, or add `-e node_name=NAME`.')
  if (view.controlPlanes.includes(name) && !controlPlane)
    refuse(`The cluster's Node ${name} is a control plane`, 'Add `-e role=control-plane`, or remove that Node first.')
  return [`The cluster has a Node named ${name} that is not Ready. This host takes its place.`]
}

/** Also the flags that kubelet needs to take that address. */
export async function chooseAddress(host: Host, { address: given, view, peer }: Args) {
  const sourceIn = async (...words: string[]) =>
    /\bsrc (\S+)/.exec((await host.query(['ip', '-o', 'route', ...words])).stdout)?.[1]
  const toPlane = splitHostPort(view.peer).host
  const address = given ? parseAddress(given)?.text : await sourceIn('get', toPlane)
  if (!address || !ownAddresses(host).includes(address))
    refuse(
      given ? `This host does not have the address ${given}` : `This host has no route to ${toPlane}`,
      `Choose one of ${ownAddresses(host).join(', ')} with \`-e node_ip=ADDRESS\`.`,
    )
  // Only a lookup: kubelet takes the address of the default route.
  const isUsual = address === (await sourceIn('get', address.includes(':') ? '2001:db8::1' : '192.0.2.1'))
  const flags = { 'node-ip': (given || peer.hasNodeIp || !isUsual) && address, 'cloud-provider': peer.cloudProvider }
  const kubeletFlags = Object.entries(flags).filter((flag): flag is [string, string] => Boolean(flag[1]))
  return { address, kubeletFlags }
}
