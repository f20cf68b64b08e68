// What a host writes and the controller reads as a backup. docs/repairs/backup-etcd.md describes it for people.
import { createHash } from 'node:crypto'
import { sha256 } from '../data.ts'
import { Checksums, type Pieces } from '../pieces.ts'
import { TAR_END, tarEntry, tarHeader, tarPadding } from '../tar-write.ts'

export const BACKUP_FORMAT = 1
export const SNAPSHOT_MEMBER = 'snapshot.db'
export const INDEX_MEMBER = 'index.json'
/** Goes before a file's path on the host. */
export const FILES_FOLDER = 'files'
export const SEAL_BYTES = 2048

export interface BackupFile {
  /** Absolute, on the host. No part of it but the last is a link. */
  path: string
  type: 'file' | 'directory' | 'link'
  mode: number
  uid: number
  gid: number
  target?: string
  content?: Buffer
}

export interface BackupIndex {
  format: 1
  /** In ISO format, by the controller's clock. */
  created: string
  cluster: string
  /** The member's, just before the snapshot. The snapshot holds at least this one. */
  revision: number
  etcdVersion: string
  kubernetesVersion?: string
  /** The inventory name of the control plane that the files come from. */
  host: string
  node: string
  /** The address that its API server advertises. */
  address?: string
  members: { name: string; peerUrls: string[] }[]
  snapshot: { size: number; sha256: string }
  files: (Omit<BackupFile, 'content'> & { sha256?: string })[]
}

export interface BackupSource {
  about: Omit<BackupIndex, 'format' | 'snapshot' | 'files'>
  /** Parents first. */
  files: BackupFile[]
  snapshot: { size: number; pieces: Pieces }
}

/** The tar archive. If the snapshot's pieces fail, so does this, before the archive is whole. */
export async function* packBackup(source: BackupSource): AsyncGenerator<Buffer> {
  const hash = createHash('sha256')
  for await (const piece of packMembers(source)) {
    hash.update(piece)
    yield piece
  }
  yield sealOf(hash.digest('hex'))
}

/**
 * The archive's end, in every format: a member with the hash of all bytes before it. Nothing else in it varies, so no
 * byte of an archive can change unnoticed. tar warns of a time of 0.
 */
export function sealOf(hash: string): Buffer {
  return Buffer.concat([tarEntry(ownMember('archive.sha256', 1), Buffer.from(`${hash}\n`)), TAR_END])
}

async function* packMembers({ about, files, snapshot }: BackupSource): AsyncGenerator<Buffer> {
  const modified = Math.floor(Date.parse(about.created) / 1000)
  const checksums = new Checksums(['sha256'])
  yield tarHeader({ ...ownMember(SNAPSHOT_MEMBER, modified), size: snapshot.size })
  for await (const piece of snapshot.pieces) {
    checksums.add(piece)
    yield piece
  }
  yield tarPadding(snapshot.size)
  for (const file of files) yield tarEntry({ ...file, name: FILES_FOLDER + file.path, modified }, file.content)
  const index: BackupIndex = {
    format: BACKUP_FORMAT,
    ...about,
    snapshot: { size: snapshot.size, ...checksums.finish() },
    files: files.map(({ content, ...file }) => ({ ...file, sha256: content && sha256(content) })),
  }
  yield tarEntry(ownMember(INDEX_MEMBER, modified), Buffer.from(`${JSON.stringify(index, null, 2)}\n`))
}

function ownMember(name: string, modified: number) {
  return { name, type: 'file', mode: 0o600, uid: 0, gid: 0, modified } as const
}
