import type { Planner } from '#agent/api/plan.ts'
import { splitHostPort } from '#agent/formats/address.ts'
import { ownAddresses } from '#agent/kubeadm/api-route.ts'
import { listApiServers } from '#agent/kubeadm/api-servers.ts'
import { hasJoined, nodeName } from '#agent/kubeadm/kubelet.ts'
import { unitText } from '#agent/kubeadm/units.ts'
import { refuse } from '#lib/errors.ts'
import { releaseIn } from '#lib/release.ts'
import { hasProgram } from '../../../builtin/system/programs.ts'
import { inspectMembers } from '../../reset/members.ts'
import { NOTE } from '../note.ts'
import { checkWayToApi } from '../way-to-api.ts'
import { checkName, chooseAddress, whatIsDue } from './new-host.ts'
import { readPeer, systemOf } from './peer.ts'
import type * as specs from './spec.ts'

export const identifyNewHost: Planner<typeof specs.identifyNewHost> = ({ name: given }, host) => {
  const note = NOTE.read(host)
  const name = note?.name ?? (hasJoined(host) ? nodeName(host) : (given ?? nodeName(host)))
  if (!/^[a-z\d][a-z\d.-]*$/.test(name) || name.startsWith('localhost'))
    refuse(`A Node cannot be named ${JSON.stringify(name)}`, 'Give the host another name, or add `-e node_name=NAME`.')
  return {
    result: { name, addresses: ownAddresses(host), peerUrls: note?.peerUrls ?? [], isUnderWay: note !== undefined },
  }
}

export const describePeer: Planner<typeof specs.describePeer> = async ({ endpoint }, host) => ({
  result: { peer: await readPeer(host, endpoint) },
})

export const checkNewHost: Planner<typeof specs.checkNewHost> = async (args, host) => {
  const { endpoint, view, peer } = args
  const result = { todo: whatIsDue(host, args), ...(await chooseAddress(host, args)) }
  if (result.todo !== 'join') return { result }
  const warnings = await checkName(host, args)
  await checkWayToApi(host, endpoint, view.ca, peer.endpointAddresses)
  const { service } = peer.runtime
  const hasRuntime = unitText(host.files, service) !== '' || hasProgram(host.files, service)
  if (!hasRuntime && (Object.keys(peer.packages).length === 0 || peer.system !== systemOf(host)))
    refuse(
      `This host has no ${service}, and cannot get it as ${peer.host} did`,
      `Install it first. nodemend installs containerd only from a peer's packages, on the same system (${peer.system}).`,
    )
  return { result, warnings }
}

export const checkClusterForJoin: Planner<typeof specs.checkClusterForJoin> = async (
  { controlPlane, view, identity },
  host,
) => {
  const version =
    releaseIn(view.kubernetesVersion) ?? refuse('kubeadm-config is missing, or has no version', 'Restore it.')
  const apiServers = await listApiServers(host)
  const odd = apiServers.find(({ spec }) => (releaseIn(spec.containers[0]!.image) ?? version) !== version)
  if (odd)
    refuse(
      `The API server on ${odd.spec.nodeName} is not of ${version}, as kubeadm-config has it`,
      'Finish the upgrade first, with upgrade-cluster.',
    )
  if (!controlPlane) return {}
  const lacking = ['ca.key', 'sa.key'].find((name) => !view.sharedKeys[name])
  if (lacking)
    refuse(`${view.seenFrom} has no ${lacking}, which a new control plane needs`, 'With an external CA, join by hand.')
  const { members = [], own } = view.etcd && identity ? await inspectMembers(host, identity) : {}
  const former =
    own ??
    members.find(({ peerUrls }) =>
      peerUrls.some((url) => identity!.addresses.includes(splitHostPort(new URL(url).host).host)),
    )
  const trouble = former
    ? `member ${former.name || former.peerUrls[0]} has this host's name or address`
    : (view.etcd?.trouble ?? view.externalEtcdTrouble)
  if (trouble)
    refuse(
      `etcd cannot take a new member: ${trouble}`,
      'Repair that member. If its host is gone, `nodemend run replace-etcd-member -e remove_members=NAME` removes it.',
    )
  return {}
}
