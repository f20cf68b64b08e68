import type { Files, Host } from '#agent/api/host.ts'
import { kernel } from '#agent/os/kernel.ts'
import { ipToNumber, numberToIp } from '#lib/ip.ts'
import { rows } from './source.ts'

const SCOPES: Record<string, string> = { '00': 'global', '10': 'host', '20': 'link', '40': 'site' }

/**
 * No file has these. The system call leaves out the broadcast address, and every interface that is down, such as
 * kube-ipvs0 or an idle bridge, so it serves only where there is no `ip`.
 */
export async function ipv4Addresses({ query }: Host, timeout: number) {
  const { rc, stdout } = await query(['ip', '-o', '-4', 'address'], { timeout })
  if (rc !== 0) {
    return Object.entries(kernel.interfaces()).flatMap(([label, entries = []]) =>
      entries.flatMap(({ family, cidr }) => (family === 'IPv4' && cidr ? ipv4(label.split(':')[0]!, label, cidr) : [])),
    )
  }
  const lines = stdout.matchAll(/^\d+: (\S+)\s+inet (\S+)(?:.* brd (\S+))?.* (\S+)\\/gm)
  return [...lines].map(([, device, cidr, broadcast, label]) => ipv4(device!, label!, cidr!, broadcast))
}

export function ipv6Addresses(files: Files) {
  const all = rows(files, '/proc/net/if_inet6').map(([hex, , prefix, scope, , device]) => ({
    device: device!,
    facts: { address: ipv6Of(hex!), prefix: String(parseInt(prefix!, 16)), scope: SCOPES[scope!] ?? 'global' },
  }))
  return all.toSorted((a, b) => Number(a.facts.scope !== 'global') - Number(b.facts.scope !== 'global'))
}

export function defaultIpv4Route(files: Files) {
  const defaults = rows(files, '/proc/net/route').filter((row) => row[1] === '00000000' && row[7] === '00000000')
  const [best] = defaults.toSorted((a, b) => Number(a[6]) - Number(b[6]))
  const gateway = best && Buffer.from(best[2]!, 'hex').toReversed().join('.')
  return best && { interface: best[0]!, gateway: gateway === '0.0.0.0' ? undefined : gateway }
}

export function defaultIpv6Route(files: Files) {
  const defaults = rows(files, '/proc/net/ipv6_route').filter((row) => row[1] === '00' && row[9] !== 'lo')
  const [best] = defaults.toSorted((a, b) => a[5]!.localeCompare(b[5]!))
  const gateway = best && ipv6Of(best[4]!)
  return best && { interface: best[9]!, gateway: gateway === '::' ? undefined : gateway }
}

/** The `label` is the device's name, or an alias such as eth0:1. */
function ipv4(device: string, label: string, cidr: string, broadcast = '') {
  const [address = '', prefix = '32'] = cidr.split('/')
  const mask = 2n ** 32n - 2n ** BigInt(32 - Number(prefix))
  const network = numberToIp(ipToNumber(address)! & mask, 32)
  return { device, label, facts: { address, broadcast, netmask: numberToIp(mask, 32), network, prefix } }
}

function ipv6Of(hex: string): string {
  return numberToIp(BigInt(`0x${hex}`), 128)
}
