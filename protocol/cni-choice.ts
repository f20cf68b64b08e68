// Which CNI configuration a node uses, and which it should. doctor and fix-cni-conflict must agree on that.
import { BlockList, isIPv6 } from 'node:net'

export interface CniFile {
  name: string
  /** The known CNI that writes it. */
  cni?: string
  /** The name of its network; absent if the file cannot be loaded. */
  network?: string
  /** The type of its first plugin. */
  plugin?: string
  bridge?: string
  subnets: string[]
}

export interface CniState {
  /** In the order in which the runtime sorts them. It takes the first. */
  files: CniFile[]
  bridges: { name: string; address: string }[]
  /** The running pods whose addresses should come from the node's range. */
  pods: { uid: string; pod: string; network: string; bridge?: string; addresses: string[] }[]
  /** The node's range as Flannel last saw it. */
  flannelRanges: string[]
}

export interface CniVerdict {
  /** Absent if that is not clear. */
  intended?: CniFile
  /** The files that come before it, copies of it aside; without it, the first. */
  shadowing: CniFile[]
  /** Where the node's pods belong, as far as that is known. */
  ranges: string[]
  /** Those that are outside the ranges, here and below. */
  bridges: CniState['bridges']
  pods: CniState['pods']
}

/** What the cluster and the operator say. `cnis` are the known CNIs that have a DaemonSet. */
interface Known {
  cnis?: string[]
  podRanges?: string[]
  keep?: string
}

/** These come first by design, and call the others. */
const WRAPPERS = /^(?:multus|genie)/
/** The networks that come with a runtime's package. */
const RUNTIME_DEFAULTS = /^(?:containerd-net|crio|podman)$/

export function evaluateCni(state: CniState, { cnis, podRanges, keep }: Known): CniVerdict {
  const nodeRanges = podRanges?.length ? podRanges : state.flannelRanges
  const files = state.files.filter(({ name, plugin }) => name === keep || !WRAPPERS.test(plugin ?? ''))
  const intended = keep ? files.find(({ name }) => name === keep) : choose(files, nodeRanges, cnis)
  const shadowing = files.slice(0, intended ? files.indexOf(intended) : 1).filter((file) => !isCopy(file, intended))
  const ranges = [...new Set([...nodeRanges, ...(intended?.subnets ?? [])])]
  const isWrong = (address: string) =>
    ranges.length > 0 ? isOutside(address, ranges) : shadowing.some(({ subnets }) => isInside(address, subnets))
  // Docker, Podman and libvirt have bridges too.
  const ours = ['cni0', ...[...shadowing, intended, ...state.pods].map((each) => each?.bridge)]
  const bridges = state.bridges.filter(({ name, address }) => ours.includes(name) && isWrong(address))
  const pods = state.pods.filter(
    ({ bridge, addresses }) => addresses.some(isWrong) || bridges.some(({ name }) => name === bridge),
  )
  return { intended, shadowing, ranges, bridges, pods }
}

/** A mesh may put a copy of the primary file first, with its own plugin added. Istio's may rename the network. */
function isCopy(file: CniFile, of: CniFile | undefined): boolean {
  if (!of || file.cni || !file.network || file.plugin !== of.plugin || file.bridge !== of.bridge) return false
  return file.subnets.join() === of.subnets.join() && (file.network === of.network || file.name.includes('istio'))
}

function choose(files: CniFile[], ranges: string[], running: string[] | undefined): CniFile | undefined {
  const fitting = files.filter(({ network, subnets }) => network && !subnets.some((each) => isOutside(each, ranges)))
  const [first] = fitting
  // A plugin that nodemend does not know may well be the cluster's, so only a DaemonSet speaks against it.
  const isGeneric = first?.plugin === 'bridge' || first?.plugin === 'ptp'
  const ofCluster = fitting.find(({ cni }) => cni && (running ? running.includes(cni) : isGeneric))
  const winsByRight = first === files[0] && (ranges.length > 0 || !RUNTIME_DEFAULTS.test(first?.network ?? ''))
  return ofCluster ?? (fitting.length === 1 || winsByRight ? first : undefined)
}

/** Takes an address, or a range by its first address. */
function isInside(address: string, ranges: string[]): boolean {
  const list = new BlockList()
  for (const range of ranges) list.addSubnet(bare(range), Number(range.split('/')[1]), familyOf(range))
  return list.check(bare(address), familyOf(address))
}

/** Only ranges of its own family can rule an address out. */
export function isOutside(address: string, ranges: string[]): boolean {
  return ranges.some((range) => familyOf(range) === familyOf(address)) && !isInside(address, ranges)
}

function familyOf(address: string) {
  return isIPv6(bare(address)) ? 'ipv6' : 'ipv4'
}

function bare(address: string): string {
  return address.split('/')[0]!
}
