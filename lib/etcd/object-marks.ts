// Compares the objects of two copies of etcd, of which one is on a host. Twelve bytes an object travel, and no names.
// They stay in buffers throughout, since a string or a map's entry for each takes many times the memory.
import { createHash } from 'node:crypto'
import { unique } from '../data.ts'
import { kindOfKey } from './kinds.ts'

/** For each kind of object, in base64: a hash of each key, followed by the revision of its last write. */
export type ObjectMarks = [kind: string, marks: string][]

/** How many objects of a kind the later copy has gained, changed and lost. */
export interface KindChanges {
  kind: string
  created: number
  changed: number
  deleted: number
}

const HALF = 6
const MARK = 2 * HALF

export async function markObjects(keys: AsyncIterable<{ key: string; modRevision: number }>): Promise<ObjectMarks> {
  const kinds = new Map<string, { bytes: Buffer; size: number }>()
  for await (const { key, modRevision } of keys) {
    const kind = kindOfKey(key)
    if (!kind) continue
    const marks = kinds.get(kind) ?? { bytes: Buffer.alloc(MARK), size: 0 }
    if (marks.size === marks.bytes.length) marks.bytes = Buffer.concat([marks.bytes], 2 * marks.size)
    marks.bytes.write(createHash('sha1').update(key).digest('hex'), marks.size, HALF, 'hex')
    marks.size = marks.bytes.writeUIntBE(modRevision, marks.size + HALF, HALF)
    kinds.set(kind, marks)
  }
  return [...kinds].map(([kind, { bytes, size }]) => [kind, bytes.toString('base64', 0, size)])
}

/** Only the kinds that differ, by name. */
export function compareMarks(earlier: ObjectMarks, later: ObjectMarks): KindChanges[] {
  const [before, after] = [new Map(earlier), new Map(later)]
  return unique([...before.keys(), ...after.keys()])
    .sort()
    .flatMap((kind) => {
      const [old, recent] = [sortedMarks(before.get(kind)), sortedMarks(after.get(kind))]
      const kept = countCommon(old.keys, recent.keys)
      const [created, deleted] = [recent.keys.length - kept, old.keys.length - kept]
      const changed = kept - countCommon(old.versions, recent.versions)
      return created + changed + deleted > 0 ? { kind, created, changed, deleted } : []
    })
}

/** A version stands for a key and its revision together. */
function sortedMarks(marks = ''): Record<'keys' | 'versions', Float64Array> {
  const bytes = Buffer.from(marks, 'base64')
  const keys = new Float64Array(Math.floor(bytes.length / MARK)).map((_, at) => bytes.readUIntBE(at * MARK, HALF))
  const versions = keys.map((key, at) => key + bytes.readUIntBE(at * MARK + HALF, HALF))
  return { keys: keys.sort(), versions: versions.sort() }
}

function countCommon(some: Float64Array, others: Float64Array): number {
  let [count, at] = [0, 0]
  for (const value of some) {
    while (at < others.length && others[at]! < value) at++
    if (others[at] === value) count++
  }
  return count
}
