// The files of a real etcd. fixtures/etcd/record.sh says what they hold.
import { readFileSync } from 'node:fs'
import { gunzipSync } from 'node:zlib'
import { readTar } from '#lib/tar.ts'

/** etcd grows its files far ahead of their content. */
const LARGEST = 2 ** 20

export const RECORDED: Record<string, Buffer> = Object.fromEntries(
  readTar(gunzipSync(readFileSync(new URL('fixtures/etcd/recorded.tar.gz', import.meta.url))))
    .filter(({ type }) => type === 'file')
    .map(({ name, content }) => [name, content.subarray(0, LARGEST)]),
)

export const WAL = 'member/wal/0000000000000000-0000000000000000.wal'

/** The member cp1's folder, for writeTree. */
export const MEMBER_FILES = Object.fromEntries(
  Object.entries(RECORDED).flatMap(([name, bytes]) =>
    name.startsWith('member/') ? [[`/var/lib/etcd/${name}`, bytes]] : [],
  ),
)

export function inMemory(bytes: Buffer) {
  const read = (offset, length, scratch) => {
    const part = bytes.subarray(offset, offset + length)
    return scratch?.length >= length ? scratch.subarray(0, part.copy(scratch)) : part
  }
  return { size: bytes.length, read }
}

export function overwritten(bytes: Buffer, offset: number, length: number, fill = 0x55): Buffer {
  return Buffer.from(bytes).fill(fill, offset, offset + length)
}
