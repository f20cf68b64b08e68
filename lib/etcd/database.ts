// What etcd keeps in its database: the revisions of its keys, its members, and how far it has applied its log.
import { setImmediate } from 'node:timers/promises'
import { orUndefined, parseJson } from '../data.ts'
import { bytesAt, decode, numberAt, textAt } from '../protobuf.ts'
import { isFlag, isText, isTexts, optional, shape } from '../shape.ts'
import { DamagedData, type Bolt } from './bolt.ts'

export const BUCKET = { keys: 'key', meta: 'meta', members: 'members', cluster: 'cluster' }
/** The main revision, an underscore, and the place in the transaction. A deletion has one more byte. */
export const REVISION_BYTES = 17

const isMember = shape({ name: optional(isText), peerURLs: isTexts, isLearner: optional(isFlag) })
const PAUSE_EVERY_BYTES = 8 * 2 ** 20

export interface StoredMember {
  /** A 64-bit number, in decimal. */
  id: string
  name: string
  peerUrls: string[]
  learner: boolean
}

export interface DatabaseState {
  revision: number
  appliedIndex: number
  /** Of the oldest member that its cluster had, such as 3.5.0. */
  version?: string
  members: StoredMember[]
}

export interface StoredKey {
  key: string
  /** Only until the next key is read. */
  value: Buffer
  createRevision: number
  modRevision: number
}

/** It reads only a few pages. */
export function readState(bolt: Bolt): DatabaseState {
  const [newest] = bolt.entries(BUCKET.keys)
  // Before 3.5.20, etcd does not write a learner's promotion to its list of members. Raft's own list has it.
  const voters = /"voters":\[([\d,]*)/.exec(bolt.get(BUCKET.meta, 'confState')?.toString() ?? '')?.[1]?.split(',')
  return {
    revision: Math.max(leadingNumber(newest?.key), leadingNumber(bolt.get(BUCKET.meta, 'scheduledCompactRev'))),
    appliedIndex: leadingNumber(bolt.get(BUCKET.meta, 'consistent_index')),
    version: bolt.get(BUCKET.cluster, 'clusterVersion')?.toString(),
    members: [...bolt.entries(BUCKET.members)].map(({ key, value }) => {
      // The id inside is too large for JSON.parse.
      const [id, member] = [orUndefined(() => BigInt(`0x${key.toString()}`)), parseJson(value.toString())]
      if (id === undefined || !isMember(member)) throw new DamagedData('its list of members is unreadable')
      const learner = member.isLearner === true && !voters?.includes(String(id))
      return { id: String(id), name: member.name ?? '', peerUrls: member.peerURLs, learner }
    }),
  }
}

/**
 * The keys that exist, the last written first, and the last value that is still kept of those that match `alsoDeleted`.
 * It reads every revision, and so finds a damaged page.
 */
export async function* storedKeys(bolt: Bolt, alsoDeleted?: RegExp): AsyncGenerator<StoredKey> {
  const compacted = leadingNumber(bolt.get(BUCKET.meta, 'finishedCompactRev'))
  // Up to the last compaction each key is there only once, so only the keys after it have to be remembered.
  const seen = new Set<string>()
  let later: Buffer | undefined
  let bytes = 0
  for (const { key: revision, value } of bolt.scan(BUCKET.keys)) {
    const record = orUndefined(() => decode(value))
    if (!record || revision.length < REVISION_BYTES || (later && revision.compare(later) >= 0))
      throw new DamagedData('a revision in it is unreadable')
    later = Buffer.from(revision)
    const [key, modRevision] = [textAt(record, 1), leadingNumber(revision)]
    if (key && !seen.has(key) && revision.length === REVISION_BYTES)
      yield { key, value: bytesAt(record, 5), createRevision: numberAt(record, 2), modRevision }
    if (modRevision > compacted && (revision.length === REVISION_BYTES || !alsoDeleted?.test(key))) seen.add(key)
    // Pings have to be answered meanwhile.
    if ((bytes += value.length) > PAUSE_EVERY_BYTES) bytes = await setImmediate(0)
  }
}

function leadingNumber(bytes: Buffer | undefined): number {
  return bytes && bytes.length >= 8 ? Number(bytes.readBigUInt64BE()) : 0
}
