// Compares the objects of two copies of etcd, of which one is on a host. Twelve bytes an object travel, and no names.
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

export async function markObjects(keys: AsyncIterable<{ key: string; modRevision: number }>): Promise<ObjectMarks> {
  const kinds = new Map<string, string[]>()
  const mark = Buffer.alloc(2 * HALF)
  for await (const { key, modRevision } of keys) {
    const kind = kindOfKey(key)
    if (!kind) continue
    createHash('sha1').update(key).digest().copy(mark, 0, 0, HALF)
    mark.writeUIntBE(modRevision, HALF, HALF)
    if (!kinds.get(kind)?.push(mark.toString('base64'))) kinds.set(kind, [mark.toString('base64')])
  }
  return [...kinds].map(([kind, marks]) => [kind, marks.join('')])
}

/** Only the kinds that differ, by name. */
export function compareMarks(earlier: ObjectMarks, later: ObjectMarks): KindChanges[] {
  const [before, after] = [new Map(earlier), new Map(later)]
  return unique([...before.keys(), ...after.keys()])
    .sort()
    .flatMap((kind) => {
      const old = new Map(revisionsIn(before.get(kind)))
      const changes = { kind, created: 0, changed: 0, deleted: 0 }
      for (const [key, revision] of revisionsIn(after.get(kind))) {
        if (!old.has(key)) changes.created++
        else if (old.get(key) !== revision) changes.changed++
        old.delete(key)
      }
      changes.deleted = old.size
      return changes.created + changes.changed + changes.deleted > 0 ? changes : []
    })
}

function* revisionsIn(marks = ''): Generator<[key: number, revision: number]> {
  const bytes = Buffer.from(marks, 'base64')
  for (let at = 0; at + 2 * HALF <= bytes.length; at += 2 * HALF)
    yield [bytes.readUIntBE(at, HALF), bytes.readUIntBE(at + HALF, HALF)]
}
