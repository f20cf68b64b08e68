import type { Change } from '../../../../../protocol/change.ts'
import type * as specs from '../../../../../protocol/modules/disruption/reset.ts'
import type { NodeIdentity } from '../../../../../protocol/reset.ts'
import { etcdAccess } from '../../../../cluster/etcd-access.ts'
import { everyMemberHealthy } from '../../../../cluster/etcd-members.ts'
import { findStaticPod } from '../../../../cluster/static-pods.ts'
import { nodePath, type Node } from '../../../../formats/kube-objects.ts'
import type { Host } from '../../../../host/host.ts'
import type { Module, Planner } from '../../../module.ts'
import { refuse } from '../refuse.ts'
import { externalEtcdTrouble, surveyMembers } from './members.ts'

export const removeMember: Planner<NodeIdentity> = async (identity, host) => {
  // A control plane that has lost etcd says so here, and the controller turns to another.
  await host.api().get(nodePath(identity.name))
  const { name } = identity
  const spare = (trouble?: string) =>
    trouble && refuse(`etcd cannot spare ${name}: ${trouble}`, 'Mend that member first.')
  if (!findStaticPod(host, 'etcd')) {
    spare(await externalEtcdTrouble(host, identity))
    return {}
  }
  const [{ memberId }, { members, own, trouble, alarmed }] = await Promise.all([
    host.etcd().status(),
    surveyMembers(host, identity),
  ])
  const namesake = !own && members.find(({ peerUrls }) => peerUrls.some((url) => identity.peerUrls.includes(url)))
  if (namesake)
    refuse(
      `The etcd member at ${name}'s address is named ${namesake.name}`,
      'If it is this node, remove it with etcdctl.',
    )
  if (!own && alarmed.length === 0) return {}
  if (own?.id === memberId) refuse(`No control plane but ${name} itself answers`, 'Put a healthy one in the inventory.')
  spare(trouble)
  const removal: Change[] = own
    ? [
        { kind: 'etcd-copy', name: `${host.runId}-with-${name}`, method: 'snapshot' },
        { kind: 'etcd-member-remove', id: own.id, why: name },
      ]
    : []
  return { changes: [...removal, ...alarmed.map((id) => disarm(host, id))], waits: [everyMemberHealthy(host, 60)] }
}

function disarm({ files }: Host, memberID: string): Change {
  const { urls, client } = etcdAccess(files)
  const request = {
    url: `${urls[0]}/v3/maintenance/alarm`,
    method: 'POST',
    headers: {},
    body: JSON.stringify({ action: 'DEACTIVATE', alarm: 'CORRUPT', memberID }),
    followRedirects: false,
    timeout: 15,
    useProxy: false,
    verify: true,
    caPath: client.ca,
    clientCert: client.cert,
    clientKey: client.key,
  }
  return { kind: 'http', request, why: "disarm the removed member's CORRUPT alarm" }
}

export const deleteNode: Module<typeof specs.deleteNode> = async ({ node }, host) => {
  const path = nodePath(node)
  const currentUid = async () => (await host.api().get<Node>(path))?.metadata.uid
  const uid = await currentUid()
  if (!uid) return {}
  const until = async () => (await currentUid()) !== uid || 'a finalizer holds it'
  return { changes: [{ kind: 'api-delete', path, uid }], waits: [{ what: `node ${node} to go`, timeout: 120, until }] }
}
