// Reads a backup's tar archive in place. A host wrote it, so nothing in it is believed before it is checked.
import { dirname } from 'node:path/posix'
import * as z from 'zod/mini'
import { isDict, orUndefined, parseJson, sha256 } from '#lib/data.ts'
import {
  BACKUP_FORMAT,
  FILES_FOLDER,
  INDEX_MEMBER,
  LARGEST_REST,
  SEAL_BYTES,
  sealOf,
  SNAPSHOT_MEMBER,
  type BackupFile,
  type BackupIndex,
} from '#lib/etcd/backup-format.ts'
import type { OpenFile } from '#lib/open-file.ts'
import { hashPieces, rangePieces, type ReadAt } from '#lib/pieces.ts'
import { inFormat } from '#lib/stored.ts'
import { listTar, type TarMember } from '#lib/tar.ts'
import { MIB } from '../files/disk.ts'
import { badBackup } from './damage.ts'
import { verifySnapshot } from './snapshot.ts'

export interface BackupContent {
  index: BackupIndex
  snapshot: { size: number; sha256: string; read: ReadAt }
  /** Parents first. */
  files: BackupFile[]
}

const count = z.int().check(z.nonnegative())
const INDEX: z.ZodMiniType<BackupIndex> = z.object({
  format: z.literal(BACKUP_FORMAT),
  created: z.iso.datetime(),
  cluster: z.string().check(z.regex(/^[\da-f]{8}$/)),
  revision: count,
  etcdVersion: z.string(),
  kubernetesVersion: z.optional(z.string()),
  host: z.string(),
  node: z.string(),
  address: z.optional(z.string()),
  members: z.array(z.object({ name: z.string(), peerUrls: z.array(z.string()) })),
  snapshot: z.object({ size: count, sha256: z.string() }),
  files: z.array(
    z.object({
      path: z.string(),
      type: z.enum(['file', 'directory', 'link']),
      mode: count,
      uid: count,
      gid: count,
      target: z.optional(z.string()),
      sha256: z.optional(z.string()),
    }),
  ),
})

export async function readArchive(path: string, file: OpenFile): Promise<BackupContent> {
  const size = await sealedSize(path, file)
  const members = orUndefined(() => listTar(size, file.read)) ?? []
  const [first, last] = [members[0], members.at(-1)]
  if (!first || last?.name !== INDEX_MEMBER) throw badBackup(path, 'has no index')
  if (size - (first === last ? 0 : first.size) > LARGEST_REST)
    throw badBackup(path, `holds more than ${LARGEST_REST / MIB} MiB beside its snapshot`)
  const index = parseIndex(path, file.read(last.offset, last.size))
  const files = readFiles(path, index, members.slice(1, -1), file.read)

  const read: ReadAt = (offset, length, scratch) =>
    file.read(first.offset + offset, Math.max(0, Math.min(length, first.size - offset)), scratch)
  const found = await hashPieces(rangePieces({ size: first.size, read }), 'sha256')
  if (first.name !== SNAPSHOT_MEMBER || found.sha256 !== index.snapshot.sha256 || found.size !== index.snapshot.size)
    throw badBackup(path, 'does not hold the snapshot that its index describes')
  const snapshot = { ...found, read }
  await verifySnapshot(path, snapshot)
  return { index, snapshot, files }
}

async function sealedSize(path: string, file: OpenFile): Promise<number> {
  const size = Math.max(0, file.size - SEAL_BYTES)
  const { sha256: hash } = await hashPieces(rangePieces({ size, read: file.read }), 'sha256')
  if (file.read(size, SEAL_BYTES).equals(sealOf(hash))) return size
  throw badBackup(path, 'is cut off or altered, or backup-etcd did not make it: it does not end in its own checksum')
}

function parseIndex(path: string, bytes: Buffer): BackupIndex {
  const value = parseJson(bytes.toString())
  if (isDict(value) && typeof value.format === 'number') inFormat(value, path, BACKUP_FORMAT)
  const { data } = z.safeParse(INDEX, value)
  if (!data) throw badBackup(path, 'has a damaged index')
  return data
}

function readFiles(path: string, index: BackupIndex, members: TarMember[], read: ReadAt): BackupFile[] {
  const refused = (name: string, problem: string) => badBackup(path, `holds ${JSON.stringify(name)}, which ${problem}`)
  const listed = new Map(index.files.map((file) => [FILES_FOLDER + file.path, file]))
  const types = new Map([['/', 'directory']])
  const files = members.map(({ name, type, mode, owner, target, offset, size }) => {
    const entry = listed.get(name)
    if (!entry) throw refused(name, 'is not in its index')
    const { sha256: hash, ...file } = entry
    // With every parent a folder of the archive, no link in it can lead a later file elsewhere.
    if (!isPlainPath(file.path) || types.has(file.path) || types.get(dirname(file.path)) !== 'directory')
      throw refused(name, 'is not a safe path')
    types.set(file.path, type)
    const content = type === 'file' ? read(offset, size) : undefined
    const found = [type, mode, owner.uid, owner.gid, target, content && sha256(content)]
    const wanted = [file.type, file.mode, file.uid, file.gid, file.target ?? '', hash]
    if (found.some((value, at) => value !== wanted[at])) throw refused(name, 'does not match its index')
    return content ? { ...file, content } : file
  })
  if (files.length !== index.files.length) throw badBackup(path, 'lacks a file that its index lists')
  return files
}

function isPlainPath(path: string): boolean {
  const [top, ...parts] = path.split('/')
  return top === '' && parts.length > 0 && parts.every((part) => !['', '.', '..'].includes(part))
}
