import { basename } from 'node:path'
import type { Change } from '../../../../../protocol/change.ts'
import type * as specs from '../../../../../protocol/modules/disruption/reset.ts'
import type { ArgsOf } from '../../../../../protocol/modules/spec.ts'
import type { ClusterView, NodeIdentity, SavedNode } from '../../../../../protocol/reset.ts'
import { ownAddresses, recordedAddresses } from '../../../../cluster/api-route.ts'
import { findVips } from '../../../../cluster/balancers.ts'
import { etcdDataDir } from '../../../../cluster/etcd-members.ts'
import { cloudProviderOf } from '../../../../cluster/installer.ts'
import { kubeadmFlags } from '../../../../cluster/kubelet-command.ts'
import { criSocket, KUBELET_DIR, nodeName, readKubelet, runningKubeletFlags } from '../../../../cluster/kubelet.ts'
import { findEtcd } from '../../../../cluster/local-etcd.ts'
import { readNote, writeNote } from '../../../../cluster/notes.ts'
import { findStaticPod, flagsOf, readStaticPods } from '../../../../cluster/static-pods.ts'
import { flagList } from '../../../../formats/flags.ts'
import type { Host } from '../../../../host/host.ts'
import type { Planner } from '../../../module.ts'
import { refuse } from '../refuse.ts'
import { filesBelow, pkiDirOf } from './pki.ts'
import type { Entry } from './saved-files.ts'
import { heldVips } from './way-back.ts'

/** All that a reset destroys and a rejoin needs, and how far the two have come. */
export interface ResetRecord extends Pick<NodeIdentity, 'name' | 'peerUrls'> {
  stage: 'saved' | 'wiped' | 'joined' | 'rejoined' | 'removed'
  /** Where its API server listens. */
  controlPlane?: { advertiseAddress?: string; bindPort: number }
  etcdDir?: string
  pkiDir: string
  /** Wherever pods' volumes may be mounted. */
  kubeletDirs: string[]
  kubeletFlags: [name: string, value: string][]
  criSocket: string
  node?: SavedNode
  /** The Node's InternalIP. */
  address?: string
  manifestsDir: string
  /** The names of the files there whose pods claim a VIP. */
  vipManifests: string[]
  /** The addresses that those claim. */
  podVips: string[]
  entries: Entry[]
  /** `host:port` by the path of a kubeconfig. */
  servers: Record<string, string>
  externalCloud?: boolean
  /** The cluster's endpoint is of no use to the wiped node. */
  throughPeer?: boolean
  freshManifests?: boolean
  freshKubeletConfig?: boolean
  /** For the plan. */
  kept?: string[]
  lost?: string[]
}

type Choices = Pick<ArgsOf<typeof specs.saveNode>, 'fresh_manifests' | 'fresh_kubelet_config'>

export const MANIFESTS = '/etc/kubernetes/manifests'
export const RECORD = 'reset/node.json'
const CONTROL_PLANE_PORT = 6443

export const identifyNode: Planner<object> = async (_args, host) => {
  const { name, peerUrls, controlPlane } = await describeNode(host)
  const identity: NodeIdentity = {
    name,
    peerUrls,
    addresses: [...new Set([...ownAddresses(host), ...recordedAddresses(host)])],
  }
  const vips = heldVips(host).map(({ address }) => address)
  const joined = readRecord(host)?.stage === 'joined'
  return {
    result: {
      ...identity,
      control_plane: !!controlPlane,
      vips,
      joined,
      serving_bootstrap: readKubelet(host).config.serverTLSBootstrap,
    },
  }
}

/** The first release saved fewer fields. */
export function readRecord(host: Host): ResetRecord | undefined {
  const note = readNote<Partial<ResetRecord> & Pick<ResetRecord, 'kubeletFlags'>>(host, RECORD)
  const externalCloud = note?.kubeletFlags.some((flag) => flag.join() === 'cloud-provider,external')
  const defaults = { manifestsDir: MANIFESTS, vipManifests: [], podVips: [], entries: [], servers: {}, externalCloud }
  return note && ({ ...defaults, ...note } as ResetRecord)
}

export function requireRecord(host: Host): ResetRecord {
  return readRecord(host) ?? refuse('Nothing of this node has been saved', 'Run `save_node` before this task.')
}

export function advance(host: Host, record: ResetRecord, stage: ResetRecord['stage']): Change[] {
  return writeNote(host, RECORD, { ...record, stage })
}

export function isJoined(host: Host): boolean {
  return host.files.stat(readKubelet(host).kubeconfig) !== undefined
}

/** From the host's files while those are whole, and from the record once they are wiped. */
export async function describeNode(host: Host, view?: ClusterView, choices?: Choices): Promise<ResetRecord> {
  const earlier = readRecord(host)
  const bare = earlier && !isJoined(host) && filesBelow(host.files, earlier.pkiDir).length === 0
  const wiped = earlier?.stage === 'wiped' || bare
  const record: ResetRecord = wiped ? { ...earlier, stage: 'wiped' } : await fromFiles(host)
  // The manifest may be the very thing that was lost.
  const labelled = view?.controlPlanes.includes(record.name)
  const byLabel = labelled ? { advertiseAddress: view?.node?.address, bindPort: CONTROL_PLANE_PORT } : undefined
  const isStacked = labelled && view?.etcd && findEtcd(host)?.runs !== 'unit'
  return {
    ...record,
    controlPlane: record.controlPlane ?? byLabel,
    etcdDir: record.etcdDir ?? (isStacked ? (view.configuration?.etcd?.local?.dataDir ?? '/var/lib/etcd') : undefined),
    node: view?.node?.saved ?? (wiped ? earlier.node : undefined),
    address: view?.node?.address ?? record.address,
    freshManifests: choices?.fresh_manifests ?? record.freshManifests,
    freshKubeletConfig: choices?.fresh_kubelet_config ?? record.freshKubeletConfig,
  }
}

async function fromFiles(host: Host): Promise<ResetRecord> {
  const [apiServer, etcd] = [findStaticPod(host, 'kube-apiserver'), findStaticPod(host, 'etcd')]
  const flags = apiServer && flagsOf(apiServer)
  const running = host.live ? await runningKubeletFlags(host) : undefined
  const kubeletDirs = [KUBELET_DIR, readKubelet(host).rootDir, running?.['root-dir'] ?? KUBELET_DIR]
  const podVips = findVips(host).filter(({ runs }) => runs === 'static-pod')
  const claimants = readStaticPods(host).filter((pod) => podVips.some(({ name }) => name === pod.name))
  return {
    stage: 'saved',
    name: nodeName(host),
    peerUrls: (etcd && flagsOf(etcd)['initial-advertise-peer-urls']?.split(',')) ?? [],
    controlPlane: flags && {
      advertiseAddress: flags['advertise-address'],
      bindPort: Number(flags['secure-port'] ?? CONTROL_PLANE_PORT),
    },
    etcdDir: etcd && etcdDataDir(etcd),
    pkiDir: pkiDirOf(host),
    kubeletDirs: [...new Set(kubeletDirs.map((folder) => host.files.realpath(folder)))],
    kubeletFlags: flagList(kubeadmFlags(host.files)),
    criSocket: criSocket(host),
    manifestsDir: readKubelet(host).manifestsDir,
    vipManifests: claimants.map(({ path }) => basename(path)),
    podVips: podVips.map(({ address }) => address),
    entries: [],
    servers: {},
    externalCloud: cloudProviderOf(host) === 'external',
  }
}
