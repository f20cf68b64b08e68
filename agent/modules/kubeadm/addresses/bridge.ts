import { hasReached, isUnderWay } from '../../../../protocol/address-mapping.ts'
import type { Change } from '../../../../protocol/change.ts'
import { shellQuote } from '../../../../protocol/data.ts'
import { messageOf, NodemendError } from '../../../../protocol/errors.ts'
import type * as specs from '../../../../protocol/modules/addresses.ts'
import { nodeName } from '../../../cluster/kubelet.ts'
import { findEtcd } from '../../../cluster/local-etcd.ts'
import { joinHostPort } from '../../../formats/address.ts'
import type { Module } from '../../module.ts'

/** Nothing listens there. etcd refuses a peer URL that another member has, so a member waits here until its own is free. */
const SPARE_PORT = '12380'

export const etcdBridge: Module<typeof specs.etcdBridge> = async ({ mapping, from }, host) => {
  const spare = from === 'spare-port'
  // Once the members may have their final URLs, a rule for an old address would catch traffic that is already right.
  const needed = spare
    ? mapping.takeover && !hasReached(mapping, 'members')
    : mapping.bridge && !hasReached(mapping, 'spare-port')
  if (!needed || !isUnderWay(mapping) || !findEtcd(host)) return {}
  const changes: Change[] = []
  for (const pair of mapping.pairs.filter(({ node, peerPort, lost }) => peerPort && lost && node !== nodeName(host))) {
    const former = mapping.earlier
      .flatMap(({ pairs }) => pairs)
      .filter((old) => old.from === pair.from)
      .map(({ to }) => to)
    for (const [address, port] of spare
      ? [[pair.to, SPARE_PORT] as const]
      : [pair.from, ...former].map((old) => [old, pair.peerPort!] as const)) {
      const match = ['-p', 'tcp', '-d', address, '--dport', port]
      const target = [
        '-m',
        'comment',
        '--comment',
        'nodemend',
        '-j',
        'DNAT',
        '--to-destination',
        joinHostPort(pair.to, pair.peerPort),
      ]
      const rule = (verb: string) => [iptablesFor(address), '-w', '-t', 'nat', verb, 'OUTPUT', ...match, ...target]
      if ((await host.query(rule('-C'))).rc === 0) continue
      const forget = ['conntrack', '-D', '-f', address.includes(':') ? 'ipv6' : 'ipv4', ...match]
      const undo = `${rule('-D').map(shellQuote).join(' ')} && { ${forget.map(shellQuote).join(' ')} || true; }`
      const why = `reach the etcd of ${pair.node}`
      changes.push({
        kind: 'command',
        argv: rule('-I'),
        undo: { argv: ['sh', '-c', undo] },
        inEffect: rule('-C'),
        repeatable: true,
        temporary: true,
        why,
      })
    }
  }
  return { changes }
}

export const etcdPeerUrl: Module<typeof specs.etcdPeerUrl> = async ({ spare_port }, host) => {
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

export function iptablesFor(address: string): string {
  return address.includes(':') ? 'ip6tables' : 'iptables'
}
