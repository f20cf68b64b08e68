// Finds where the files of netplan, systemd-networkd, NetworkManager and ifupdown give an interface's IPv4 settings.
import type { Range } from './splice.ts'
import { isCollection, nodeAt, parseYamlTrees, type YamlNode } from './yaml-tree.ts'

/** `source` is the host's own address in a route, a rule or a command. */
export type FieldRole = 'address' | 'netmask' | 'broadcast' | 'network' | 'gateway' | 'source' | 'dns' | 'dhcp'

export interface Field extends Range {
  role: FieldRole
  value: string
  /** An address and its netmask, broadcast and network have the same. */
  group?: number
}

const IPV4 = /(?<![\w.])\d{1,3}(?:\.\d{1,3}){3}(?:\/\d{1,2})?(?![\w.])/g

/** The definitions of a netplan file, each by its id. */
export function netplanFields(text: string): Map<string, Field[]> {
  const entriesOf = (node: YamlNode | undefined) => (isCollection(node) ? node.entries : [])
  const found = (role: FieldRole, node: YamlNode | undefined) =>
    node?.kind === 'scalar' ? addressesAt(role, text.slice(node.start, node.end), node.start) : []
  const fieldsOf = (device: YamlNode): Field[] => {
    const items = (...path: string[]) => entriesOf(nodeAt(device, path)).map(({ value }) => value)
    const dhcp = nodeAt(device, ['dhcp4'])
    return [
      // One with a label or a lifetime is the key of a mapping.
      ...items('addresses').flatMap((item) =>
        addressesAt('address', text.slice(item.start, item.end), item.start).slice(0, 1),
      ),
      ...found('gateway', nodeAt(device, ['gateway4'])),
      ...items('routes').flatMap((route) => found('gateway', nodeAt(route, ['via']))),
      ...[...items('routes'), ...items('routing-policy')].flatMap((each) => found('source', nodeAt(each, ['from']))),
      ...items('nameservers', 'addresses').flatMap((item) => found('dns', item)),
      ...(dhcp?.kind === 'scalar' && /^(?:true|yes|on|y)$/i.test(dhcp.value)
        ? [word('dhcp', dhcp.value, dhcp.start)]
        : []),
    ]
  }
  const types = entriesOf(nodeAt(parseYamlTrees(text)[0], ['network']))
  return new Map(types.flatMap(({ value }) => entriesOf(value)).map(({ key, value }) => [String(key), fieldsOf(value)]))
}

const NETWORKD_ROLES: Record<string, FieldRole> = {
  'Network.Address': 'address',
  'Address.Address': 'address',
  'Address.Broadcast': 'broadcast',
  'Network.Gateway': 'gateway',
  'Route.Gateway': 'gateway',
  'NextHop.Gateway': 'gateway',
  'Route.MultiPathRoute': 'gateway',
  'Route.PreferredSource': 'source',
  'RoutingPolicyRule.From': 'source',
  'Network.DNS': 'dns',
}

export function networkdFields(text: string): Field[] {
  return iniSettings(text).flatMap(({ name, value, start, section }) => {
    if (name === 'Network.DHCP')
      return /^(?:yes|true|on|1|ipv4|both|v4)$/i.test(value) ? word('dhcp', value, start) : []
    const role = NETWORKD_ROLES[name]
    return role ? addressesAt(role, value, start).map((field) => ({ ...field, group: section })) : []
  })
}

/** NetworkManager writes an address or a route as `ADDRESS/PREFIX,GATEWAY`. */
export function keyfileFields(text: string): Field[] {
  return iniSettings(text).flatMap(({ name, value, start }): Field | Field[] => {
    const as = (role: FieldRole) => addressesAt(role, value, start)
    if (name === 'ipv4.method') return value === 'auto' ? word('dhcp', value, start) : []
    if (/^ipv4\.address(?:es)?\d*$/.test(name)) return [...as('address').slice(0, 1), ...as('gateway').slice(1)]
    if (/^ipv4\.routes?\d*$/.test(name)) return as('gateway').slice(1)
    if (/^ipv4\.(?:route\d+_options|routing-rule\d+)$/.test(name)) return as('source')
    return name === 'ipv4.gateway' ? as('gateway') : name === 'ipv4.dns' ? as('dns') : []
  })
}

const STANZA = /^(?:iface|mapping|auto|allow-.*|source(?:-directory)?|rename|no-auto-down|no-scripts)$/
const IFUPDOWN_ROLES: Record<string, FieldRole> = {
  address: 'address',
  broadcast: 'broadcast',
  network: 'network',
  gateway: 'gateway',
  pointopoint: 'gateway',
  'dns-nameservers': 'dns',
  'dns-nameserver': 'dns',
}

/** Of every IPv4 stanza of this interface, and of its aliases such as `eth0:1`. */
export function ifupdownFields(text: string, name: string): Field[] {
  let group: number | undefined
  return [...text.matchAll(/^([ \t\uFEFF]*([^#\s]\S*)[ \t]*)((?:\\\r?\n|.)*)/gm)].flatMap((line): Field[] => {
    const [, lead = '', key = '', rest = ''] = line
    const start = line.index + lead.length
    if (STANZA.test(key)) {
      const [stanza = '', family = 'inet', method] = rest.trim().split(/\s+/)
      group = key === 'iface' && stanza.split(':')[0] === name && family === 'inet' ? start : undefined
      return group !== undefined && /^(?:dhcp|bootp)$/.test(method ?? '') ? [word('dhcp', stanza, start)] : []
    }
    if (group === undefined) return []
    const role = IFUPDOWN_ROLES[key]
    if (key === 'netmask') return [{ ...word('netmask', /^\S*/.exec(rest)![0], start), group }]
    if (role) return addressesAt(role, rest, start).map((field) => ({ ...field, group }))
    if (!/^(?:pre-|post-)?(?:up|down)$/.test(key)) return []
    const isNextHop = (field: Field) => /\b(?:via|gw)\s+$/.test(text.slice(start, field.start))
    return addressesAt('source', rest, start).map((field) => (isNextHop(field) ? { ...field, role: 'gateway' } : field))
  })
}

/** `name` is `SECTION.KEY`, and `section` tells two sections of one name apart. */
function iniSettings(text: string): { name: string; value: string; start: number; section: number }[] {
  let [title, section] = ['', 0]
  return [...text.matchAll(/^[ \t\uFEFF]*(?:\[(.+)\]|([\w-]+)[ \t]*=[ \t]*(.*))/gm)].flatMap((line) => {
    const [whole, header, key, value = ''] = line
    if (header) [title, section] = [header, line.index]
    const start = line.index + whole.length - value.length
    return key ? { name: `${title}.${key}`, value: value.trimEnd(), start, section } : []
  })
}

function addressesAt(role: FieldRole, text: string, offset: number): Field[] {
  return [...text.matchAll(IPV4)].map(({ 0: value, index }) => word(role, value, offset + index))
}

function word(role: FieldRole, value: string, start: number): Field {
  return { role, value, start, end: start + value.length }
}
