import { hashPieces, rangePieces, type ReadAt } from '#lib/pieces.ts'
import { badBackup } from './damage.ts'

const CHECKSUM_BYTES = 32
/** In the first page of a bbolt database, after the page's header. */
const MAGIC = { offset: 16, hex: 'edda0ced' }

/** A snapshot that etcd has saved is its database, followed by the SHA-256 of that. */
export async function verifySnapshot(path: string, { size, read }: { size: number; read: ReadAt }): Promise<void> {
  if (read(MAGIC.offset, 4).toString('hex') !== MAGIC.hex)
    throw badBackup(path, 'is neither a backup nor a snapshot of etcd, or its start is damaged')
  if (size % 512 !== CHECKSUM_BYTES)
    throw badBackup(path, "does not end in a checksum: it is cut off, or it is a copy of a member's database file")
  const { sha256 } = await hashPieces(rangePieces({ size: size - CHECKSUM_BYTES, read }), 'sha256')
  if (sha256 !== read(size - CHECKSUM_BYTES, CHECKSUM_BYTES).toString('hex'))
    throw badBackup(path, "is damaged: etcd's snapshot does not match its checksum")
}
