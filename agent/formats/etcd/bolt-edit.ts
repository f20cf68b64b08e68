// One transaction on a bbolt file. Like bbolt itself it changes no page that is in use, and adds new ones at the end.
import { BUCKET_HEADER, ELEMENT, META, metaChecksum, PAGE_HEADER, PAGE_TYPE } from '#lib/etcd/bolt.ts'
import type { Bolt, BoltEntry, BoltNode } from '#lib/etcd/bolt.ts'

export interface BoltEdit {
  /** Small buckets, with all that they are to hold. */
  replace: Record<string, BoltEntry[]>
  /** For buckets of any size, one entry whose key comes after all others. */
  append: Record<string, BoltEntry>
}

export interface Patch {
  offset: number
  bytes: Buffer
}

const IS_BUCKET = 1
/** bbolt then finds the free pages by itself, as it always does for etcd. */
const NO_FREELIST = 2n ** 64n - 1n

/** The first patch is the file's new end. */
export function editBolt(bolt: Bolt, { replace, append }: BoltEdit): Patch[] {
  const added: Buffer[] = []
  let pages = bolt.pages
  const store = (node: BoltNode, flags = 0) => {
    const [page, bytes] = [pages, pageOf(node, pages, bolt.pageSize, flags)]
    added.push(bytes)
    pages += bytes.length / bolt.pageSize
    return page
  }
  // A node may take any number of pages, and bbolt splits it at its next write.
  const storeWith = (node: BoltNode, entry: BoltEntry): number => {
    if ('entries' in node) return store({ entries: [...node.entries, entry] })
    const last = node.children.at(-1)!
    return store({ children: node.children.with(-1, { key: last.key, page: storeWith(bolt.node(last.page), entry) }) })
  }

  const buckets = new Map(bolt.buckets.map(({ key, value }) => [key.toString(), value]))
  for (const [name, entries] of Object.entries(replace))
    buckets.set(name, bucketAt(store({ entries: sorted(entries) })))
  for (const [name, entry] of Object.entries(append)) buckets.set(name, bucketAt(storeWith(bolt.rootOf(name), entry)))
  const root = store(
    { entries: sorted([...buckets].map(([name, value]) => ({ key: Buffer.from(name), value }))) },
    IS_BUCKET,
  )
  return [
    { offset: bolt.pages * bolt.pageSize, bytes: Buffer.concat(added) },
    ...[0, 1].map((page) => ({ offset: page * bolt.pageSize, bytes: metaOf(bolt, page, root, pages) })),
  ]
}

function sorted(entries: BoltEntry[]): BoltEntry[] {
  return entries.toSorted((a, b) => a.key.compare(b.key))
}

function bucketAt(page: number): Buffer {
  const header = Buffer.alloc(BUCKET_HEADER)
  header.writeBigUInt64LE(BigInt(page))
  return header
}

function pageOf(node: BoltNode, page: number, pageSize: number, flags: number): Buffer {
  const items = 'entries' in node ? node.entries : node.children
  const data = items.map((item) => ('value' in item ? Buffer.concat([item.key, item.value]) : item.key))
  let start = PAGE_HEADER + items.length * ELEMENT
  const length = Math.ceil(data.reduce((sum, each) => sum + each.length, start) / pageSize)
  const bytes = Buffer.alloc(length * pageSize)
  bytes.writeBigUInt64LE(BigInt(page))
  bytes.writeUInt16LE('entries' in node ? PAGE_TYPE.leaf : PAGE_TYPE.branch, 8)
  bytes.writeUInt16LE(items.length, 10)
  bytes.writeUInt32LE(length - 1, 12)
  for (const [index, item] of items.entries()) {
    const at = PAGE_HEADER + index * ELEMENT
    const fields =
      'value' in item
        ? [flags, start - at, item.key.length, item.value.length]
        : [start - at, item.key.length, item.page]
    fields.forEach((field, place) => bytes.writeUInt32LE(field, at + place * 4))
    start += data[index]!.copy(bytes, start)
  }
  return bytes
}

/** Both meta pages lead to the new root, so that no damage to one brings the old state back. */
function metaOf(bolt: Bolt, page: number, root: number, pages: number): Buffer {
  const meta = Buffer.from(bolt.meta)
  // bbolt takes turns between the two by the transaction's number.
  const transaction = (meta.readBigUInt64LE(META.transaction) | 1n) + 1n + BigInt(page)
  meta.writeBigUInt64LE(BigInt(page))
  meta.writeBigUInt64LE(BigInt(root), META.root)
  meta.writeBigUInt64LE(NO_FREELIST, META.freelist)
  meta.writeBigUInt64LE(BigInt(pages), META.pages)
  meta.writeBigUInt64LE(transaction, META.transaction)
  meta.writeBigUInt64LE(metaChecksum(meta), META.checksum)
  return meta
}
