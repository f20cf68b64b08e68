// The addresses that the CNI plugin host-local has reserved: a file for each, which holds the id of its sandbox.
import { basename, join } from 'node:path'
import { orUndefined, parseJson } from '#lib/data.ts'
import { numberToIp } from '#lib/ip.ts'
import type { Files, HasFiles, Host } from '../api/host.ts'
import { cidrContains, parseAddress, parseCidr } from '../formats/address.ts'
import { CNI_DIR } from './cni.ts'

export interface Reservation {
  path: string
  address: string
  /** Empty where a power cut has lost it. */
  sandbox: string
  modified: number
}

interface Range {
  subnet?: string
  rangeStart?: string
  rangeEnd?: string
}

interface Plugin {
  type?: string
  ipam?: Range & { ranges?: Range[][]; dataDir?: string }
}

const USUAL_FOLDER = '/var/lib/cni/networks'
/** Where runtimes and dockershim keep the result of each network that they have set up. */
const RESULT_FOLDERS = ['/var/lib/cni/results', '/var/lib/cni/cache/results']
/** kubelet gives up on a sandbox that has not started in 4 minutes. */
const STARTING_MS = 300_000

/**
 * The reservations of the network that the runtime gives to pods. Podman and nerdctl keep theirs beside it.
 * `size` counts its IPv4 addresses, where its files tell the range, and `taken` those of them that are reserved.
 */
export function readAddressPool({ files }: HasFiles) {
  const { name, ipam, type } = podNetwork(files) ?? {}
  if (!name) return undefined
  const folder = join(ipam?.dataDir ?? USUAL_FOLDER, basename(name))
  const addresses = files.list(folder).flatMap((file) => parseAddress(file) ?? [])
  const flannels = () => /^FLANNEL_SUBNET=(\S+)/m.exec(files.readText('/run/flannel/subnet.env') ?? '')?.[1]
  const given = type === 'flannel' ? [{ subnet: flannels() }] : [ipam ?? {}, ...(ipam?.ranges?.flat() ?? [])]
  const spans = given.flatMap(spanOf)
  const isInRange = (bits: bigint) =>
    spans.length === 0 || spans.some(({ first, last }) => first <= bits && bits <= last)
  return {
    folder,
    addresses: addresses.map(({ text }) => text),
    size: spans.length > 0 ? spans.reduce((sum, { size }) => sum + size, 0) : undefined,
    taken: addresses.filter(({ family, bits }) => family === 4 && isInRange(bits)).length,
  }
}

/**
 * Those that no sandbox has. It fails if the runtime does not answer.
 *
 * A runtime lists a sandbox only once it has started, which is after its address was reserved. Until then a plugin runs
 * for it, and next its result is on disk. These are looked at in that same order, so that a start cannot slip between them.
 */
export async function findLeaked(host: Host, pool: { folder: string; addresses: string[] }): Promise<Reservation[]> {
  const { files } = host
  const reservations = pool.addresses.flatMap((address) => readReservation(files, pool.folder, address))
  const { starting, held } = surveyProcesses(files)
  const results = RESULT_FOLDERS.flatMap((folder) => files.list(folder)).join('/')
  const known = new Set((await host.containers().sandboxes()).map(({ id }) => id))
  return reservations.filter(({ address, sandbox, modified }) => {
    const isStarting =
      starting.has(sandbox) || (Date.now() - modified < STARTING_MS && results.includes(`-${sandbox}-`))
    return !known.has(sandbox) && !isStarting && !held.has(address)
  })
}

function podNetwork(files: Files): (Plugin & { name?: string }) | undefined {
  const networks = files.list(CNI_DIR).flatMap((file) => {
    const text = /\.(?:conf|conflist|json)$/.test(file) ? orUndefined(() => files.readText(join(CNI_DIR, file))) : ''
    const config = parseJson(text ?? '') as (Plugin & { name?: string; plugins?: Plugin[] }) | undefined
    return config?.name ? { ...(config.plugins?.[0] ?? config), name: config.name } : []
  })
  // Multus comes first, and calls the next.
  return networks.find(({ type }) => !type?.startsWith('multus'))
}

/** host-local leaves out a subnet's first address and its last, and the second is the gateway. */
function spanOf({ subnet = '', rangeStart = '', rangeEnd = '' }: Range) {
  const cidr = parseCidr(subnet)
  if (cidr?.address.family !== 4) return []
  const length = 1n << BigInt(32 - cidr.prefix)
  const base = cidr.address.bits - (cidr.address.bits % length)
  const [start, end] = [rangeStart, rangeEnd]
    .map(parseAddress)
    .map((each) => each && cidrContains(cidr, each) && each.bits)
  const [first, last] = [start && start > base + 2n ? start : base + 2n, end || base + length - 2n]
  return { first, last, size: Number(last - first) + 1 }
}

function readReservation(files: Files, folder: string, address: string): Reservation[] {
  const path = join(folder, address)
  const [info, text] = [files.lstat(path), orUndefined(() => files.readText(path))]
  if (info?.type !== 'file' || text === undefined) return []
  return [{ path, address, sandbox: text.split('\n')[0]!.trim(), modified: info.modified }]
}

/** The sandboxes that a plugin is at work for, and the addresses of every network namespace that has a process. */
function surveyProcesses(files: Files): { starting: Set<string>; held: Set<string> } {
  const [starting, held, seen] = [new Set<string>(), new Set<string>(), new Set<string | undefined>()]
  for (const pid of files.list('/proc').filter((name) => /^\d+$/.test(name))) {
    // A process may end at any moment.
    const read = (name: string) => orUndefined(() => files.readText(`/proc/${pid}/${name}`)) ?? ''
    const namespace = orUndefined(() => files.lstat(`/proc/${pid}/ns/net`)?.target)
    const sandbox = /(?:^|\0)CNI_CONTAINERID=([^\0]+)/.exec(read('environ'))?.[1]
    if (sandbox) starting.add(sandbox)
    const routes = seen.has(namespace) ? '' : read('net/fib_trie')
    if (!routes) continue
    seen.add(namespace)
    for (const [, address] of routes.matchAll(/([\d.]+)\n\s+\/32 host LOCAL/g)) held.add(address!)
    for (const hex of read('net/if_inet6').match(/^[\da-f]{32}/gm) ?? []) held.add(numberToIp(BigInt(`0x${hex}`), 128))
  }
  return { starting, held }
}
