// What the settings of nginx, haproxy and keepalived say about the way to the API servers.
import { joinHostPort, parseAddress } from './address.ts'

/** Each is `host:port`. A listener on every address has an empty host. */
export interface Pool {
  listens: string[]
  backends: string[]
}

/** One for each `server` block that passes connections on. */
export function nginxPools(config: string): Pool[] {
  const text = uncommented(config, '#')
  const upstreams = new Map(
    [...text.matchAll(/\bupstream\s+([^\s{]+)\s*\{([^}]*)\}/g)].map(([, name, body]) => {
      return [name!, valuesOf(body!, /\bserver\s+([^\s;]+)(?![^\s;])(?![^;]*\bdown\b)/g)]
    }),
  )
  return [...text.matchAll(/\bserver\s*\{([^{}]*)\}/g)].flatMap(([, body]) => {
    const [target] = valuesOf(body!, /\bproxy_pass\s+([^\s;]+)/g)
    const listens = valuesOf(body!, /\blisten\s+([^\s;]+)/g).map(listener)
    // A URL makes it a proxy for HTTP, which client certificates do not get through.
    return target && !target.includes('://') ? { listens, backends: upstreams.get(target) ?? [target] } : []
  })
}

/** One for each `frontend` and `listen` section. */
export function haproxyPools(config: string): Pool[] {
  const sections = uncommented(config, '#').split(/^(?=[ \t]*(?:frontend|backend|listen|defaults|global|peers)\b)/m)
  const serversIn = (section = '') => valuesOf(section, /^[ \t]*server\s+\S+\s+(\S+)(?!\S)(?!.*\bdisabled\b)/gm)
  return sections.flatMap((section) => {
    if (!/^\s*(?:frontend|listen)\b/.test(section)) return []
    const binds = valuesOf(section, /^[ \t]*(?:bind|(?:frontend|listen)[ \t]+\S+)[ \t]+(\S*:\d\S*)/gm)
    const used = valuesOf(section, /^[ \t]*(?:default|use)_backend\s+(\S+)/gm).map((name) =>
      sections.find((other) => /^\s*backend\s+(\S+)/.exec(other)?.[1] === name),
    )
    return {
      listens: binds.flatMap((bind) => bind.split(',')).map(listener),
      backends: [section, ...used].flatMap(serversIn).map(haproxyAddress),
    }
  })
}

export function keepalivedAddresses(config: string): string[] {
  const blocks = valuesOf(uncommented(config, '#!'), /\bvirtual_ipaddress(?:_excluded)?\s*\{([^}]*)\}/g)
  return blocks
    .flatMap((block) => valuesOf(block, /^\s*([\da-f.:]+)/gim))
    .flatMap((text) => parseAddress(text)?.text ?? [])
}

/** How the instance that holds an address speaks to its peers. It has none if it uses multicast. */
export function keepalivedInstance(config: string, address: string) {
  const text = uncommented(config, '#!')
  const instance = text.split(/\bvrrp_instance\b/).find((each) => keepalivedAddresses(each).includes(address)) ?? ''
  const setting = (name: string, within = instance) => new RegExp(`^\\s*${name}\\s+"?([^\\s"]+)`, 'm').exec(within)?.[1]
  const peers = valuesOf(instance, /\bunicast_peer\s*\{([^}]*)\}/g).flatMap((block) => block.split(/\s+/))
  return {
    routerId: Number(setting('virtual_router_id')) || undefined,
    device: setting('interface'),
    source: parseAddress(setting('(?:unicast|mcast)_src_ip') ?? '')?.text,
    peers: peers.flatMap((peer) => parseAddress(peer)?.text ?? []),
    group: address.includes(':')
      ? (setting('vrrp_mcast_group6', text) ?? 'ff02::12')
      : (setting('vrrp_mcast_group4', text) ?? '224.0.0.18'),
  }
}

export function keepalivedTracks(config: string): boolean {
  return /\btrack_(?:script|process)\b/.test(uncommented(config, '#!'))
}

/** The patterns of nginx's and keepalived's `include`. */
export function includesIn(config: string): string[] {
  return valuesOf(uncommented(config, '#!'), /(?:^|[;{])\s*include\s+["']?([^\s;"']+)/gm)
}

/** haproxy takes the port after the last colon, also without brackets. */
function haproxyAddress(text: string): string {
  const [, host, port] = /^(?:ipv[46]@)?\[?(.*?)\]?(?::(\d+))?$/.exec(text)!
  return joinHostPort(host!, port)
}

function listener(text: string): string {
  const [, host = '', port] = /^(?:ipv[46]@)?(?:\[?(.*?)\]?:)?(\d+)$/.exec(text) ?? []
  return joinHostPort(host === '*' || parseAddress(host)?.bits === 0n ? '' : host, port)
}

function uncommented(text: string, marks: string): string {
  return text.replace(new RegExp(`[${marks}].*`, 'g'), '')
}

function valuesOf(text: string, pattern: RegExp): string[] {
  return [...text.matchAll(pattern)].map((match) => match[1]!)
}
