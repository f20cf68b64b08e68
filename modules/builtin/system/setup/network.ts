import type { Files } from '#agent/api/host.ts'
import { groupBy, unique, type Dict } from '#lib/data.ts'
import { ipToNumber, isInRange } from '#lib/ip.ts'
import { defaultIpv4Route, defaultIpv6Route, ipv4Addresses, ipv6Addresses } from './addresses.ts'
import { sysFolder, type Collector } from './source.ts'

/** By the kernel's numbers for them. */
const TYPES: Record<string, string> = { 1: 'ether', 32: 'infiniband', 512: 'ppp', 772: 'loopback', 65534: 'tunnel' }
const PROMISCUOUS = 0x100

export const network: Collector = async (host, { gather_timeout }) => {
  const { files } = host
  const asking = ipv4Addresses(host, gather_timeout)
  const links = new Map(files.list('/sys/class/net').flatMap((name) => describeLink(files, name)))
  const [all4, all6] = [await asking, ipv6Addresses(files)]

  const interfaces = new Map<string, Dict>(links)
  const add = (name: string, facts: Dict) => interfaces.set(name, { ...interfaces.get(name), ...facts })
  for (const own of groupBy(all4, ({ label }) => label)) {
    const [ipv4, ...others] = own.map(({ facts }) => facts)
    add(own[0]!.label.replaceAll(':', '_'), { ipv4, ipv4_secondaries: others.length > 0 ? others : undefined })
  }
  for (const own of groupBy(all6, ({ device }) => device)) add(own[0]!.device, { ipv6: own.map(({ facts }) => facts) })

  const [route4, route6] = [defaultIpv4Route(files), defaultIpv6Route(files)]
  const outward = all4.filter(({ device }) => device === route4?.interface)
  const source4 =
    outward.find(({ facts }) => isInRange(route4!.gateway ?? '', `${facts.address}/${facts.prefix}`)) ?? outward[0]
  const source6 = all6.find(({ device, facts }) => device === route6?.interface && facts.scope === 'global')
  const linkOf = (device: string) => {
    const { macaddress, mtu, type } = links.get(device) ?? {}
    return { macaddress, mtu, type }
  }
  const [addresses4, addresses6] = [all4.map(({ facts }) => facts.address), all6.map(({ facts }) => facts.address)]
  // The whole range of an address on the loopback is local.
  const ranges = all4.flatMap(({ device, facts }) =>
    device === 'lo' && facts.prefix !== '32' ? `${facts.network}/${facts.prefix}` : [],
  )
  return {
    ...Object.fromEntries([...interfaces].map(([name, facts]) => [name.replaceAll('-', '_'), facts])),
    interfaces: [...interfaces.keys()],
    all_ipv4_addresses: addresses4.filter((address) => !address.startsWith('127.')),
    all_ipv6_addresses: addresses6.filter((address) => address !== '::1'),
    locally_reachable_ips: { ipv4: inOrder([...ranges, ...addresses4]), ipv6: inOrder(addresses6) },
    default_ipv4: source4 ? { ...route4, ...source4.facts, ...linkOf(source4.device), alias: source4.label } : {},
    default_ipv6: source6 ? { ...route6, ...source6.facts, ...linkOf(source6.device) } : {},
  }
}

function describeLink(files: Files, device: string): [string, Dict][] {
  const { has, read, list, linked } = sysFolder(files, `/sys/class/net/${device}`)
  if (!has('mtu')) return []
  const [address, speed] = [read('address'), read('speed')]
  const firstWord = (name: string) => read(`bonding/${name}`)?.split(' ')[0]
  const facts = {
    device,
    active: read('operstate') !== 'down',
    macaddress: address === '00:00:00:00:00:00' ? undefined : address,
    perm_macaddress: read('bonding_slave/perm_hwaddr'),
    mtu: Number(read('mtu')),
    speed: speed && Number(speed),
    promisc: (Number(read('flags')) & PROMISCUOUS) !== 0,
    type: TYPES[read('type')!] ?? 'unknown',
    module: linked('device/driver/module'),
    pciid: linked('device'),
    ...(has('bridge') && {
      type: 'bridge',
      interfaces: list('brif'),
      id: read('bridge/bridge_id'),
      stp: read('bridge/stp_state') === '1',
    }),
    ...(has('bonding') && {
      type: 'bonding',
      slaves: read('bonding/slaves')?.split(' ') ?? [],
      ...Object.fromEntries(['mode', 'miimon', 'lacp_rate', 'primary'].map((name) => [name, firstWord(name)])),
    }),
  }
  return [[device, facts]]
}

function inOrder(addresses: string[]): string[] {
  const numbered = unique(addresses).map((text) => ({ text, value: ipToNumber(text.split('/')[0]!)! }))
  return numbered.sort((a, b) => Number(a.value - b.value)).map(({ text }) => text)
}
