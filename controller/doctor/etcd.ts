// What the hosts have seen of etcd, put together.
import type { EtcdView, Facts, Member, NodeHealth } from '#protocol/health.ts'

type Witness = Pick<NodeHealth, 'etcd' | 'storage'>

/** One view of each cluster, with the host that had it. A member's own comes first, since it has the alarms. */
export function viewsOf<T extends Witness>(nodes: T[]): { node: T; view: EtcdView; override: boolean }[] {
  const all = [
    ...nodes.flatMap((node) => (node.etcd ? { node, view: node.etcd as EtcdView, override: false } : [])),
    ...nodes.flatMap((node) => (node.storage ?? []).map((view) => ({ node, view, override: view.override }))),
  ]
  return all.flatMap((each) => {
    const same = all.filter(({ view }) => view.members.some(({ id }) => each.view.members.some((own) => own.id === id)))
    return same[0] === each ? { ...each, override: same.some(({ override }) => override) } : []
  })
}

/** By its id or its URLs, since a member may be silent. */
export function runsMember(
  own: Pick<Facts['etcd'], 'status' | 'peerUrls'> | undefined,
  { id, peerUrls }: Pick<Member, 'id' | 'peerUrls'>,
): boolean {
  return own?.status?.memberId === id || Boolean(own?.peerUrls.some((url) => peerUrls.includes(url)))
}

/** The host that runs a member, if it was examined. */
export function ownerOf<T extends Witness>(member: Member, nodes: T[]): T | undefined {
  return nodes.find(({ etcd }) => runsMember(etcd, member))
}

export function etcdLog({ service }: Facts['etcd']): string {
  return service ? `\`journalctl -u ${service}\`` : '/var/log/pods/kube-system_etcd-*'
}

export function isLoopback(address: string): boolean {
  return address.startsWith('127.') || address === '::1'
}

export function hostIn(url: string): string {
  return /\/\/(?:\[(.*)\]|([^:/]*))/.exec(url)?.slice(1).find(Boolean) ?? url
}
