import type { EtcdMember, EtcdReader } from '#agent/api/etcd.ts'
import { apiServersEtcd } from '#agent/kubeadm/etcd-access.ts'
import { findEtcd, isLocalUrl } from '#agent/kubeadm/local-etcd.ts'
import { messageOf } from '#lib/errors.ts'
import { within } from '#lib/stopping.ts'
import type { Member, Storage } from '#protocol/health.ts'
import { defineCollector, NODES, timed } from '../../collector.ts'

/** Alarms are asked of one server after another. */
const ALARM_SECONDS = 6

/** The host's own member, as its settings name it. A static pod has no `service`, and a silent member no `status`. */
export const etcd = defineCollector({ on: [...NODES, 'etcd'] }, async ({ host }) => {
  const local = findEtcd(host)
  if (!local) return undefined
  const own = host.etcd()
  // Without quorum a member answers only some of these. Its health says why.
  const [probe, status, members, alarms] = await Promise.all([
    timed(() => own.health()),
    own.status().catch(() => undefined),
    own.members().then(
      (all) => probed(own, all),
      () => [],
    ),
    own.alarms().catch(() => []),
  ])
  const { flags, peerUrls, dataDir } = local
  const service = local.runs === 'unit' ? local.service : undefined
  return { ...probe, name: flags.name, peerUrls, dataDir, service, status, members, alarms }
})

/** The clusters of etcd that its API server reaches over the network. */
export const storage = defineCollector({ on: ['control-plane'] }, ({ host }) => {
  const { urls: main = [], others = [] } = apiServersEtcd(host.files) ?? {}
  const hasMember = findEtcd(host) !== undefined
  const view = async (urls: string[]): Promise<Storage> => {
    const [client, override] = [host.etcd(), urls !== main]
    const [seen, alarms] = await Promise.all([
      Promise.any(urls.map((url) => client.members(url))).then(
        async (all) => ({ members: await probed(client, all) }),
        ({ errors }: AggregateError) => ({ members: [], fault: errors.map(messageOf).join('; ') }),
      ),
      override || hasMember ? [] : within(ALARM_SECONDS, client.alarms()).catch(() => []),
    ])
    return { urls, override, alarms, ...seen }
  }
  const isOwn = (urls: string[]) => urls === main && hasMember && urls.every(isLocalUrl)
  return Promise.all([main, ...others].filter((urls) => urls.length > 0 && !isOwn(urls)).map(view))
})

function probed(client: EtcdReader, members: EtcdMember[]): Promise<Member[]> {
  return Promise.all(
    members.map(async (member) => {
      const [url] = member.clientUrls
      if (!url) return { ...member, health: 'it has never started' }
      const [health, answers] = await Promise.all([client.health(url), client.status(url).then(Boolean, () => false)])
      return { ...member, health, answers }
    }),
  )
}
