import type { Planner } from '#agent/api/plan.ts'
import { findEtcd } from '#agent/kubeadm/local-etcd.ts'
import { messageOf, NodemendError } from '#lib/errors.ts'
import { SPARE_PORT } from '../etcd-peers.ts'
import type * as specs from './spec.ts'

export const etcdPeerUrl: Planner<typeof specs.etcdPeerUrl> = async ({ spare_port }, host) => {
  const advertised = findEtcd(host)?.peerUrls ?? []
  if (advertised.length === 0) return {}
  const peerUrls = advertised.map((url) => (spare_port ? url.replace(/\d+$/, SPARE_PORT) : url))
  const etcd = host.etcd()
  const [{ memberId: id }, members] = await Promise.all([etcd.status(), etcd.members()]).catch((error: unknown) => {
    throw new NodemendError('api-unreachable', `etcd's member list cannot be read: ${messageOf(error)}`, {
      hint: 'Run again once etcd has its quorum.',
    })
  })
  const isRight = (list: typeof members) =>
    String(list.find((member) => member.id === id)?.peerUrls.toSorted()) === String(peerUrls.toSorted())
  if (isRight(members)) return {}
  const readBack = {
    what: 'the member list to have the new peer URL',
    timeout: 30,
    until: async () => isRight(await etcd.members()) || 'it has another',
  }
  return { changes: [{ kind: 'etcd-member-update', id, peerUrls }], waits: [readBack] }
}
