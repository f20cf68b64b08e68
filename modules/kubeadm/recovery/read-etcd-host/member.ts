// The state of the host's member: from the member itself if it answers, and otherwise from its files.
import { join } from 'node:path'
import type { Host } from '#agent/api/plan.ts'
import type { WalEnd } from '#agent/formats/etcd/wal.ts'
import { DATABASE, memberFolder, readWal, walFolder, withDatabase } from '#agent/kubeadm/etcd-data.ts'
import { holdsCluster, kubeadmKeys } from '#agent/kubeadm/etcd-keys.ts'
import { listed, type LocalEtcd } from '#agent/kubeadm/local-etcd.ts'
import { walk } from '#agent/os/files.ts'
import { mountsBelow } from '#agent/os/mounts.ts'
import { requireRoom } from '#agent/os/room.ts'
import { isError, messageOf } from '#lib/errors.ts'
import { DamagedData, type Bolt } from '#lib/etcd/bolt.ts'
import { readState, storedKeys } from '#lib/etcd/database.ts'
import { pidOf, settingsOf } from '../own-member.ts'
import type { HostMember, MemberData } from '../model.ts'
import type { Depth } from './spec.ts'

type State = Pick<HostMember, 'data' | 'fault' | 'hasQuorum' | 'answers' | 'isCorrupt'>

export async function readMember(host: Host, etcd: LocalEtcd, depth: Depth): Promise<HostMember> {
  const pid = await pidOf(host, etcd)
  const state = (pid && (await askMember(host))) || (await readFiles(host, etcd, depth))
  return {
    ...settingsOf(etcd),
    clientUrls: listed(etcd.flags['advertise-client-urls']),
    dataDir: etcd.dataDir,
    hasFolder: host.files.stat(memberFolder(etcd)) !== undefined,
    pid,
    obstacles: { move: obstacleToMove(host, etcd), copy: depth === 'all' ? obstacleToCopy(host, etcd) : undefined },
    ...state,
  }
}

async function askMember(host: Host): Promise<State | undefined> {
  const etcd = host.etcd()
  const status = await etcd.status().catch(() => undefined)
  if (!status) return undefined
  const [members, isInUse, alarms] = await Promise.all([
    // A learner lists none.
    etcd.members().catch(() => []),
    // No key can be read while CORRUPT is raised.
    holdsCluster(host).catch(() => true),
    // It names its old leader for some seconds. Only a request that goes through the log proves a quorum.
    status.leader ? etcd.alarms().catch(() => undefined) : undefined,
  ])
  const { memberId: id, revision, appliedIndex } = status
  const data = { id, revision, appliedIndex, members, isEmpty: !isInUse }
  return {
    answers: true,
    hasQuorum: alarms !== undefined,
    isCorrupt: alarms?.some(({ alarm }) => alarm === 'CORRUPT'),
    data,
  }
}

async function readFiles(host: Host, etcd: LocalEtcd, depth: Depth): Promise<State> {
  const state: State = { answers: false, hasQuorum: false }
  if (depth === 'none') return state
  const [{ files }, folder] = [host, memberFolder(etcd)]
  if (!files.stat(folder)) return { ...state, fault: 'data is gone' }
  let part = 'database'
  try {
    const read = async (bolt: Bolt) => ({
      ...readState(bolt),
      isEmpty: depth === 'all' && (await isEmpty(bolt, kubeadmKeys(host))),
    })
    state.data = await withDatabase(files, join(folder, DATABASE), read)
    if (depth !== 'all') return state
    part = 'log'
    const log = await readWal(files, walFolder(etcd))
    const data: MemberData = { ...state.data, id: log.memberId, logEnd: [log.lastTerm, log.lastIndex] }
    return { ...state, data, fault: gapBetween(data, log, files.list(join(folder, 'snap'))) }
  } catch (error) {
    if (!(error instanceof DamagedData)) throw error
    return { ...state, fault: `${part} is damaged (${error.message})` }
  }
}

/** It reads on to the end, to find a damaged page. */
async function isEmpty(bolt: Bolt, wanted: string[]): Promise<boolean> {
  let isFound = false
  for await (const { key } of storedKeys(bolt)) isFound ||= wanted.includes(key)
  return !isFound
}

/** etcd starts from the newest snapshot that it has both a record and a file of, and replays its log from there. */
function gapBetween({ appliedIndex }: MemberData, log: WalEnd, snapFiles: string[]): string | undefined {
  const has = (index: number, ending: string) =>
    snapFiles.some((name) => name.endsWith(index.toString(16).padStart(16, '0') + ending))
  const start = log.snapshots.findLast((index) => index === 0 || (index <= log.committed && has(index, '.snap')))
  if (start === undefined) return 'log is damaged (the snapshot that it begins with is missing)'
  if (appliedIndex > log.lastIndex) return 'log is damaged (it ends before the database does)'
  return appliedIndex < start && !has(start, '.snap.db') ? 'database is damaged (it is older than the log)' : undefined
}

function obstacleToMove({ files }: Host, etcd: LocalEtcd): string | undefined {
  const folder = memberFolder(etcd)
  if (etcd.flags['wal-dir']) return 'it keeps its log in a --wal-dir of its own'
  if (files.lstat(folder)?.type === 'link') return `${folder} is a symbolic link`
  const [mount] = mountsBelow(files, folder)
  return mount && `${mount} is a mount point`
}

function obstacleToCopy({ files, live, stateDir }: Host, etcd: LocalEtcd): string | undefined {
  const bytes = [...walk(files, memberFolder(etcd))].reduce((sum, [, { size }]) => sum + size, 0)
  try {
    if (live && bytes > 0) requireRoom(stateDir, bytes, 'a copy of its data')
    return undefined
  } catch (error) {
    if (isError(error, 'refused')) return messageOf(error)
    throw error
  }
}
