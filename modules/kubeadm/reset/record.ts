// The record on the host of what the node was, and of how far its reset has come.
import { basename } from 'node:path'
import type { Host } from '#agent/api/host.ts'
import { flagList } from '#agent/formats/flags.ts'
import { findVips } from '#agent/kubeadm/balancers.ts'
import { readCloudProvider } from '#agent/kubeadm/installer.ts'
import { kubeadmFlags } from '#agent/kubeadm/kubelet-command.ts'
import { criSocket, KUBELET_DIR, nodeName, readKubelet, runningKubeletFlags } from '#agent/kubeadm/kubelet.ts'
import { findEtcd } from '#agent/kubeadm/local-etcd.ts'
import { defineNote } from '#agent/kubeadm/repair-state.ts'
import { findStaticPod, flagsOf, readStaticPods } from '#agent/kubeadm/static-pods.ts'
import { refuse } from '#lib/errors.ts'
import { dictOf, either, isText, isTexts, listOf, oneOf, optional, shape } from '#lib/shape.ts'
import type { Change } from '#protocol/change.ts'
import type { ClusterView, ResetRecord } from './model.ts'
import { filesBelow, pkiDirOf } from './pki.ts'

type Choices = Partial<Record<'fresh_manifests' | 'fresh_kubelet_config', boolean>>

export const MANIFESTS = '/etc/kubernetes/manifests'
const CONTROL_PLANE_PORT = 6443

/** The first release did not save these. */
type Later = 'manifestsDir' | 'vipManifests' | 'podVips' | 'entries' | 'servers'

const isKubeletFlag = (flag: unknown): flag is [string, string] => isTexts(flag) && flag.length === 2
const isEntry = either(
  shape({ kind: oneOf('mkdir'), path: isText }),
  shape({ kind: oneOf('link'), path: isText, target: isText }),
)

export const RECORD = defineNote<Omit<ResetRecord, Later> & Partial<Pick<ResetRecord, Later>>>(
  'reset/node.json',
  1,
  shape({
    stage: oneOf('saved', 'wiped', 'joined', 'rejoined', 'removed'),
    name: isText,
    peerUrls: isTexts,
    etcdDir: optional(isText),
    pkiDir: isText,
    kubeletDirs: isTexts,
    kubeletFlags: listOf(isKubeletFlag),
    criSocket: isText,
    manifestsDir: optional(isText),
    vipManifests: optional(isTexts),
    podVips: optional(isTexts),
    entries: optional(listOf(isEntry)),
    servers: optional(dictOf(isText)),
  }),
)

export function readRecord(host: Host): ResetRecord | undefined {
  const note = RECORD.read(host)
  if (!note) return undefined
  const externalCloud = note.kubeletFlags.some((flag) => flag.join() === 'cloud-provider,external')
  const { manifestsDir = MANIFESTS, vipManifests = [], podVips = [], entries = [], servers = {} } = note
  return { externalCloud, ...note, manifestsDir, vipManifests, podVips, entries, servers }
}

export function requireRecord(host: Host): ResetRecord {
  return readRecord(host) ?? refuse('Nothing of this node has been saved', 'Run `save_node` before this task.')
}

export function advance(host: Host, record: ResetRecord, stage: ResetRecord['stage']): Change[] {
  return RECORD.write(host, { ...record, stage })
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
  const vipPods = readStaticPods(host).filter((pod) => podVips.some(({ name }) => name === pod.name))
  return {
    stage: 'saved',
    name: nodeName(host),
    peerUrls: (etcd && flagsOf(etcd)['initial-advertise-peer-urls']?.split(',')) ?? [],
    controlPlane: flags && {
      advertiseAddress: flags['advertise-address'],
      bindPort: Number(flags['secure-port'] ?? CONTROL_PLANE_PORT),
    },
    etcdDir: etcd && findEtcd(host)?.dataDir,
    pkiDir: pkiDirOf(host),
    kubeletDirs: [...new Set(kubeletDirs.map((folder) => host.files.realpath(folder)))],
    kubeletFlags: flagList(kubeadmFlags(host.files)),
    criSocket: criSocket(host),
    manifestsDir: readKubelet(host).manifestsDir,
    vipManifests: vipPods.map(({ path }) => basename(path)),
    podVips: podVips.map(({ address }) => address),
    entries: [],
    servers: {},
    externalCloud: readCloudProvider(host) === 'external',
  }
}
