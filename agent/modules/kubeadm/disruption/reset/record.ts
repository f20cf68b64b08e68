import type * as specs from '../../../../../protocol/modules/disruption/reset.ts'
import { join } from 'node:path'
import type { Change } from '../../../../../protocol/change.ts'
import type { ClusterView, NodeIdentity, SavedNode } from '../../../../../protocol/reset.ts'
import { etcdDataDir } from '../../../../cluster/etcd-members.ts'
import { kubeadmFlags } from '../../../../cluster/kubelet-command.ts'
import { criSocket, KUBELET_DIR, nodeName, readKubelet, runningKubeletFlags } from '../../../../cluster/kubelet.ts'
import { findStaticPod, flagsOf } from '../../../../cluster/static-pods.ts'
import { flagList } from '../../../../formats/flags.ts'
import type { Host } from '../../../../host/host.ts'
import type { Module, Planner } from '../../../module.ts'
import {
  asBookkeeping,
  noteFile,
  notePath,
  readNote,
  writeFiles,
  writeNote,
  type WantedFile,
} from '../../../../cluster/notes.ts'
import { refuse } from '../refuse.ts'
import { filesBelow, pkiDirOf } from './pki.ts'

/** All that a reset destroys and a rejoin needs, and how far the two have come. */
export interface ResetRecord extends NodeIdentity {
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
}

export const MANIFESTS = '/etc/kubernetes/manifests'
const RECORD = 'reset/node.json'
const CONTROL_PLANE_PORT = 6443

export const identifyNode: Planner<object> = async (_args, host) => {
  const { name, peerUrls } = await describeNode(host)
  return { result: { name, peerUrls } }
}

export const recordNode: Planner<{ view?: ClusterView }> = async ({ view }, host) => {
  const record = await describeNode(host, view)
  const note = noteFile(host, RECORD, record)
  const copies = record.stage === 'saved' ? copiesOf(host, record) : undefined
  const outdated = ['pki', 'manifests']
    .flatMap((folder) => filesBelow(host.files, savedPath(host, folder)).map((name) => savedPath(host, folder, name)))
    .filter((path) => copies?.every((copy) => copy.path !== path))
    .map((path): Change => ({ kind: 'remove', path }))
  // The record stands for them all in the plan.
  const changes = [...outdated, ...writeFiles(host, [...(copies ?? []), note], 0o700)].map((change) =>
    'path' in change && change.path === note.path
      ? { ...change, why: "save the node's identity, keys and static pods" }
      : { ...change, bookkeeping: true },
  )
  return { changes }
}

export const finishReset: Module<typeof specs.finishReset> = ({ keep_keys }, host) => {
  const record = requireRecord(host)
  if (record.stage !== 'wiped' && record.stage !== 'joined') return {}
  const dropKeys: Change[] = keep_keys ? [] : [{ kind: 'remove', path: savedPath(host, 'pki'), discard: true }]
  const stage = record.stage === 'joined' ? 'rejoined' : 'removed'
  return { changes: [...advance(host, record, stage), ...asBookkeeping(dropKeys)] }
}

export function readRecord(host: Host): ResetRecord | undefined {
  return readNote<ResetRecord>(host, RECORD)
}

export function requireRecord(host: Host): ResetRecord {
  return readRecord(host) ?? refuse('Nothing of this node has been saved', 'Run `save_node` before this task.')
}

export function advance(host: Host, record: ResetRecord, stage: ResetRecord['stage']): Change[] {
  return writeNote(host, RECORD, { ...record, stage })
}

export function savedPath(host: Host, ...names: string[]): string {
  return notePath(host, 'reset', ...names)
}

export function isJoined(host: Host): boolean {
  return host.files.stat(readKubelet(host).kubeconfig) !== undefined
}

/** From the host's files while those are whole, and from the record once they are wiped. */
export async function describeNode(host: Host, view?: ClusterView): Promise<ResetRecord> {
  const earlier = readRecord(host)
  const bare = earlier && !isJoined(host) && filesBelow(host.files, earlier.pkiDir).length === 0
  const wiped = earlier?.stage === 'wiped' || bare
  const record: ResetRecord = wiped ? { ...earlier, stage: 'wiped' } : await fromFiles(host)
  // The manifest may be the very thing that was lost.
  const labelled = view?.controlPlanes.includes(record.name)
  const byLabel = labelled ? { advertiseAddress: view?.node?.address, bindPort: CONTROL_PLANE_PORT } : undefined
  return {
    ...record,
    controlPlane: record.controlPlane ?? byLabel,
    etcdDir: record.etcdDir ?? (labelled && view?.etcd ? '/var/lib/etcd' : undefined),
    node: view?.node?.saved ?? (wiped ? earlier.node : undefined),
  }
}

async function fromFiles(host: Host): Promise<ResetRecord> {
  const [apiServer, etcd] = [findStaticPod(host, 'kube-apiserver'), findStaticPod(host, 'etcd')]
  const flags = apiServer && flagsOf(apiServer)
  const running = host.live ? await runningKubeletFlags(host) : undefined
  const kubeletDirs = [KUBELET_DIR, readKubelet(host).rootDir, running?.['root-dir'] ?? KUBELET_DIR]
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
  }
}

/** Of what `kubeadm reset` deletes. */
function copiesOf(host: Host, { pkiDir }: ResetRecord): WantedFile[] {
  const config = (name: string) => name === 'config.yaml'
  return [
    ...copyOf(host, pkiDir, savedPath(host, 'pki'), filesBelow(host.files, pkiDir)),
    ...copyOf(host, MANIFESTS, savedPath(host, 'manifests'), filesBelow(host.files, MANIFESTS)),
    ...copyOf(host, KUBELET_DIR, savedPath(host, 'kubelet'), host.files.list(KUBELET_DIR).filter(config)),
  ]
}

export function copyOf({ files }: Host, from: string, to: string, names: string[]): WantedFile[] {
  return names.map((name) => {
    const source = join(from, name)
    return { path: join(to, name), content: files.read(source)!, mode: files.stat(source)!.mode }
  })
}
