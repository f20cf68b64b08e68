import { join } from 'node:path'
import { parseJson } from '#lib/data.ts'
import type { CniFile, CniState } from '#protocol/cni-choice.ts'
import type { Files, Host } from '../api/host.ts'
import { parseCidr } from '../formats/address.ts'
import { fullName, type Node } from '../formats/kube-objects.ts'
import { CNI_DIR, KNOWN_CNIS } from './cni.ts'

interface Plugin {
  type?: string
  bridge?: string
}

/** What the runtime keeps of each network that it has given a pod. */
interface CachedResult {
  config?: string
  result?: { ips?: { address: string }[] }
}

const RESULTS = '/var/lib/cni/results'
/** These keep to the node's range. Others, such as Calico, have ranges of their own. */
const LOCAL_PLUGINS = ['bridge', 'ptp', 'flannel']

export async function readCniState(host: Host): Promise<CniState> {
  const files = readCniFiles(host.files)
  const flannel = host.files.readText('/run/flannel/subnet.env') ?? ''
  const [bridges, pods] = host.live ? await Promise.all([listBridges(host), listPodAddresses(host)]) : [[], []]
  return { files, bridges, pods, flannelRanges: rangesIn(flannel, /_SUBNET=(.+)/g) }
}

/** The runtime uses the first. */
export function readCniFiles(files: Files): CniFile[] {
  return files.list(CNI_DIR).flatMap((name): CniFile | [] => {
    const path = join(CNI_DIR, name)
    if (!/\.(?:conf|conflist|json)$/.test(name) || files.stat(path)?.type !== 'file') return []
    const cni = KNOWN_CNIS.find((known) => known.files.test(name))?.name
    return { name, cni, ...describeNetwork(files.readText(path)!) }
  })
}

export function podRangesOf({ spec }: Node): string[] {
  return spec.podCIDRs ?? (spec.podCIDR ? [spec.podCIDR] : [])
}

function describeNetwork(text: string): Omit<CniFile, 'name'> {
  const config = parseJson(text) as (Plugin & { name?: string; plugins?: Plugin[] }) | undefined
  const first = config?.plugins?.[0] ?? config
  return {
    network: first?.type && config?.name,
    plugin: first?.type,
    bridge: first?.type === 'bridge' || first?.type === 'flannel' ? (first.bridge ?? 'cni0') : undefined,
    subnets: rangesIn(text, /"subnet"\s*:\s*"([^"]+)"/g),
  }
}

/** Also those without a port, which the kernel does not count as running. */
async function listBridges(host: Host): Promise<CniState['bridges']> {
  const { stdout } = await host.query(['ip', '-o', 'address', 'show', 'type', 'bridge', 'scope', 'global'])
  return [...stdout.matchAll(/^\d+: (\S+)\s+inet6? (\S+)/gm)].map((match) => ({ name: match[1]!, address: match[2]! }))
}

async function listPodAddresses(host: Host): Promise<CniState['pods']> {
  const results = host.files.list(RESULTS).filter((name) => name.endsWith('-eth0'))
  const sandboxes = results.length > 0 ? await host.containers().sandboxes() : []
  return results.flatMap((name) => {
    const sandbox = sandboxes.find(({ id, ready }) => ready && name.includes(id))
    const cached = sandbox && (parseJson(host.files.readText(join(RESULTS, name)) ?? '') as CachedResult | undefined)
    const { network = '', plugin = '', bridge } = describeNetwork(atob(cached?.config ?? ''))
    if (!sandbox || !LOCAL_PLUGINS.includes(plugin)) return []
    const addresses = (cached?.result?.ips ?? []).map(({ address }) => address.split('/')[0]!)
    return { uid: sandbox.pod.uid, pod: fullName(sandbox.pod), network, bridge, addresses }
  })
}

function rangesIn(text: string, pattern: RegExp): string[] {
  return [...text.matchAll(pattern)].map((match) => match[1]!).filter(parseCidr)
}
