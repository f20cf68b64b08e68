// What makes a snapshot the data of a new cluster: the same edits and files as `etcdutl snapshot restore` makes.
// etcd's own tools cannot do it everywhere. Before 3.4.27 and 3.5.10 they cannot bump the revision, and kubeadm's image
// of 3.6.4 has none that restores.
import { createHash } from 'node:crypto'
import type { Bolt, BoltEntry } from '#lib/etcd/bolt.ts'
import { BUCKET, REVISION_BYTES } from '#lib/etcd/database.ts'
import { encode } from '#lib/protobuf.ts'
import type { NewCluster } from '#protocol/change.ts'
import { editBolt, type Patch } from './bolt-edit.ts'
import { crc32c, RECORD, writeRecords } from './wal.ts'

const TERM = 1
const CONFIGURATION_ENTRY = 1
const ADD_NODE = 0

interface Member {
  id: bigint
  name: string
  peerUrls: string[]
}

/** The old members go, with their alarms, and every revision before the new one counts as compacted. */
export function databasePatches(bolt: Bolt, cluster: NewCluster): Patch[] {
  const members = membersOf(cluster)
  const revision = Buffer.alloc(REVISION_BYTES)
  revision.writeBigUInt64BE(BigInt(cluster.revision))
  revision.write('_', 8)
  const meta = new Map([...bolt.entries(BUCKET.meta)].map(({ key, value }) => [key.toString(), value]))
  meta.set('consistent_index', bigEndian(members.length)).set('term', bigEndian(TERM))
  meta.set('scheduledCompactRev', revision)
  if (meta.has('confState'))
    meta.set('confState', Buffer.from(`{"voters":[${members.map(({ id }) => id).join()}],"auto_leave":false}`))
  return editBolt(bolt, {
    replace: {
      [BUCKET.meta]: [...meta].map(([key, value]) => entry(key, value)),
      [BUCKET.members]: members.map((member) => entry(member.id.toString(16), asJson(member))),
      members_removed: [],
      alarm: [],
    },
    append: { [BUCKET.keys]: { key: revision, value: Buffer.alloc(0) } },
  })
}

/** A log in which each member has been added, and a snapshot at its end. Paths start at the folder `member`. */
export function firstLog(
  cluster: NewCluster,
  ownName: string,
): Record<'wal' | 'snap', { path: string; bytes: Buffer }> {
  const members = membersOf(cluster)
  const ids = members.map(({ id }) => id)
  const [own, last] = [members.find(({ name }) => name === ownName)!, members.length]
  const voters = encode(ids, [], [], [], 0)
  const additions = members.map((member, index) => ({
    type: RECORD.entry,
    data: encode(CONFIGURATION_ENTRY, TERM, index + 1, encode(0, ADD_NODE, member.id, asJson(member))),
  }))
  const wal = writeRecords([
    { type: RECORD.checksum, data: Buffer.alloc(0) },
    { type: RECORD.metadata, data: encode(own.id, idOf(Buffer.concat(ids.map(bigEndian)))) },
    { type: RECORD.snapshot, data: encode(0, 0) },
    ...additions,
    { type: RECORD.state, data: encode(TERM, ids[0]!, last) },
    { type: RECORD.snapshot, data: encode(last, TERM, voters) },
  ])
  const snapshot = encode(oldStoreOf(members), encode(voters, last, TERM))
  const named = (...numbers: number[]) => numbers.map((number) => bigEndian(number).toString('hex')).join('-')
  return {
    wal: { path: `wal/${named(0, 0)}.wal`, bytes: wal },
    snap: { path: `snap/${named(TERM, last)}.snap`, bytes: encode(crc32c(snapshot), snapshot) },
  }
}

/** The token goes into every id, so no member of the old cluster is taken for one of these. */
function membersOf({ members, token }: NewCluster): Member[] {
  return members
    .map(({ name, peerUrls }) => ({ name, peerUrls: peerUrls.toSorted() }))
    .map((member) => ({ ...member, id: idOf(member.peerUrls.join('') + token) }))
    .sort((a, b) => (a.id < b.id ? -1 : 1))
}

/** etcd 3.4 and 3.5 read the members from the store of etcd 2, which every snapshot of the log still carries. */
function oldStoreOf(members: Member[]): string {
  const folder = (Path: string, Children: object) => ({ Path, Children })
  const listed = members.map(({ id, peerUrls }) => {
    const path = `/0/members/${id.toString(16)}`
    const raftAttributes = { Path: `${path}/raftAttributes`, Value: JSON.stringify({ peerURLs: peerUrls }) }
    return [id.toString(16), folder(path, { raftAttributes })]
  })
  const top = { 0: folder('/0', { members: folder('/0/members', Object.fromEntries(listed)) }), 1: folder('/1', {}) }
  return JSON.stringify({ Root: folder('/', top), CurrentIndex: members.length, CurrentVersion: 2 })
}

function asJson({ id, name, peerUrls }: Member): string {
  return `{"id":${id},"peerURLs":${JSON.stringify(peerUrls)},"name":${JSON.stringify(name)}}`
}

function idOf(seed: string | Buffer): bigint {
  return createHash('sha1').update(seed).digest().readBigUInt64BE()
}

function bigEndian(number: number | bigint): Buffer {
  const bytes = Buffer.alloc(8)
  bytes.writeBigUInt64BE(BigInt(number))
  return bytes
}

function entry(key: string, value: string | Buffer): BoltEntry {
  return { key: Buffer.from(key), value: Buffer.from(value) }
}
