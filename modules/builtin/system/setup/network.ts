import type { Files } from '#agent/api/host.ts'
import { kernel } from '#agent/os/kernel.ts'
import type { Dict } from '#lib/data.ts'
import { readFact, rows, type Collector } from './source.ts'

export const network: Collector = ({ files }) => {
  const assigned = kernel.interfaces()
  const names = files.list('/sys/class/net').filter((name) => files.stat(`/sys/class/net/${name}/mtu`))
  const devices = names.map((device) => {
    const read = (file: string) => readFact(files, `/sys/class/net/${device}/${file}`)
    const own = (assigned[device] ?? []).map((entry) => ({ ...entry, prefix: entry.cidr?.split('/')[1] }))
    const ipv4 = own.filter(({ family }) => family === 'IPv4').map(describeIpv4)
    const ipv6 = own
      .filter(({ family }) => family === 'IPv6')
      .map(({ address, prefix }) => ({ address, prefix, scope: scopeOf(address) }))
    const type = device === 'lo' ? 'loopback' : files.stat(`/sys/class/net/${device}/bridge`) ? 'bridge' : 'ether'
    const link = { macaddress: read('address'), mtu: Number(read('mtu')), type }
    return { device, active: read('operstate') !== 'down', link, ipv4, ipv6 }
  })

  const facts: Dict = {}
  for (const { device, active, link, ipv4, ipv6 } of devices) {
    facts[device.replace(/[-:]/g, '_')] = {
      device,
      active,
      ...link,
      ...(ipv4.length > 0 && { ipv4: ipv4[0] }),
      ...(ipv4.length > 1 && { ipv4_secondaries: ipv4.slice(1) }),
      ...(ipv6.length > 0 && { ipv6 }),
    }
  }
  const [route4, route6] = [defaultIpv4Route(files), defaultIpv6Route(files)]
  const [out4, out6] = [route4, route6].map((route) => devices.find(({ device }) => device === route?.interface))
  const source4 = out4?.ipv4.find((own) => masked(route4!.gateway, own.netmask) === own.network) ?? out4?.ipv4[0]
  const source6 = out6?.ipv6.find(({ scope }) => scope === 'global')
  const outward = devices.filter(({ device }) => device !== 'lo')
  return {
    ...facts,
    interfaces: names,
    all_ipv4_addresses: outward.flatMap(({ ipv4 }) => ipv4.map(({ address }) => address)),
    all_ipv6_addresses: outward.flatMap(({ ipv6 }) => ipv6.map(({ address }) => address)),
    default_ipv4: source4 ? { ...route4, ...source4, ...out4!.link, alias: out4!.device } : {},
    default_ipv6: source6 ? { ...route6, ...source6, ...out6!.link } : {},
  }
}

function describeIpv4({ address, netmask, prefix }: { address: string; netmask: string; prefix?: string }) {
  return { address, netmask, network: masked(address, netmask), prefix }
}

function masked(address: string, netmask: string): string {
  const mask = netmask.split('.').map(Number)
  return address
    .split('.')
    .map((octet, at) => Number(octet) & mask[at]!)
    .join('.')
}

function scopeOf(address: string): string {
  return address === '::1' ? 'host' : address.startsWith('fe80:') ? 'link' : 'global'
}

function defaultIpv4Route(files: Files) {
  const defaults = rows(files, '/proc/net/route').filter((row) => row[1] === '00000000' && row[7] === '00000000')
  const [best] = defaults.toSorted((a, b) => Number(a[6]) - Number(b[6]))
  return best && { interface: best[0]!, gateway: Buffer.from(best[2]!, 'hex').toReversed().join('.') }
}

function defaultIpv6Route(files: Files) {
  const defaults = rows(files, '/proc/net/ipv6_route').filter((row) => row[1] === '00' && row[9] !== 'lo')
  const [best] = defaults.toSorted((a, b) => a[5]!.localeCompare(b[5]!))
  const gateway = best && new URL(`http://[${best[4]!.match(/.{4}/g)!.join(':')}]`).hostname.slice(1, -1)
  return best && { interface: best[9]!, gateway }
}
