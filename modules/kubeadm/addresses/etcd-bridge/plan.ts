import type { Change, Host, Planner } from '#agent/api/plan.ts'
import { joinHostPort } from '#agent/formats/address.ts'
import { nodeName } from '#agent/kubeadm/kubelet.ts'
import { findEtcd } from '#agent/kubeadm/local-etcd.ts'
import { shellQuote } from '#lib/data.ts'
import { iptablesFor, SPARE_PORT } from '../etcd-peers.ts'
import { hasReached, isUnderWay, type AddressPair } from '../mapping.ts'
import type * as specs from './spec.ts'

export const etcdBridge: Planner<typeof specs.etcdBridge> = async ({ mapping, from }, host) => {
  const viaSparePort = from === 'spare-port'
  // Once the members may have their final URLs, a rule for an old address would catch traffic that is already right.
  const needed = viaSparePort
    ? mapping.takeover && !hasReached(mapping, 'members')
    : mapping.bridge && !hasReached(mapping, 'spare-port')
  if (!needed || !isUnderWay(mapping) || !findEtcd(host)) return {}
  const changes: Change[] = []
  for (const pair of mapping.pairs.filter(({ node, peerPort, lost }) => peerPort && lost && node !== nodeName(host))) {
    const earlier = mapping.earlier.flatMap(({ pairs }) => pairs).filter((old) => old.from === pair.from)
    const addresses = viaSparePort ? [pair.to] : [pair.from, ...earlier.map(({ to }) => to)]
    for (const address of addresses) {
      changes.push(...(await forward(host, address, viaSparePort ? SPARE_PORT : pair.peerPort!, pair)))
    }
  }
  return { changes }
}

/** A temporary rule that sends what is meant for this address and port to the member's new address. */
async function forward(host: Host, address: string, port: string, pair: AddressPair): Promise<Change[]> {
  const match = ['-p', 'tcp', '-d', address, '--dport', port]
  const destination = joinHostPort(pair.to, pair.peerPort)
  const target = ['-m', 'comment', '--comment', 'nodemend', '-j', 'DNAT', '--to-destination', destination]
  const rule = (verb: string) => [iptablesFor(address), '-w', '-t', 'nat', verb, 'OUTPUT', ...match, ...target]
  if ((await host.query(rule('-C'))).rc === 0) return []
  const forget = ['conntrack', '-D', '-f', address.includes(':') ? 'ipv6' : 'ipv4', ...match]
  const undo = `${rule('-D').map(shellQuote).join(' ')} && { ${forget.map(shellQuote).join(' ')} || true; }`
  const why = `reach the etcd of ${pair.node}`
  return [
    {
      kind: 'command',
      argv: rule('-I'),
      undo: { argv: ['sh', '-c', undo] },
      inEffect: rule('-C'),
      repeatable: true,
      temporary: true,
      why,
      inWords: { inPlace: `the iptables rule to ${why}`, undone: `removed the iptables rule to ${why}` },
    },
  ]
}
