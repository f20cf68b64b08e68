// etcd's database and log, against what the real programs wrote.
import fc from 'fast-check'
import t from 'tap'
import { editBolt } from '#agent/formats/etcd/bolt-edit.ts'
import { databasePatches, firstLog } from '#agent/formats/etcd/new-cluster.ts'
import { commitOfAll, continueWal, emptyWal, RECORD, writeRecords } from '#agent/formats/etcd/wal.ts'
import { Bolt, DamagedData } from '#lib/etcd/bolt.ts'
import { readState, storedKeys } from '#lib/etcd/database.ts'
import { compareMarks, markObjects } from '#lib/etcd/object-marks.ts'
import { readSnapshotFacts } from '#lib/etcd/snapshot-facts.ts'
import { encode } from '#lib/protobuf.ts'
import { inMemory, overwritten, RECORDED, WAL } from '../../support/sample-etcd.ts'

const [DATABASE, SNAPSHOT] = [RECORDED['member/snap/db'], RECORDED['earlier.db']]
const LISTED = JSON.parse(RECORDED['keys.json'].toString())
const CLUSTER = {
  members: ['cp1', 'cp2'].map((name, at) => ({ name, peerUrls: [`https://192.0.2.1${at + 1}:2380`] })),
  token: 'token',
  revision: 1_000_000_000,
}
const open = (bytes) => new Bolt(inMemory(bytes))

async function keysIn(bytes: Buffer): Promise<string[]> {
  const keys = []
  for await (const { key, createRevision, modRevision } of storedKeys(open(bytes)))
    keys.push(`${key} ${createRevision} ${modRevision}`)
  return keys.sort()
}

const restored = (bytes, cluster = CLUSTER) => patched(bytes, databasePatches(open(bytes), cluster))

function patched(bytes: Buffer, [end, ...metas]): Buffer {
  const edited = Buffer.concat([bytes.subarray(0, end.offset), end.bytes])
  for (const { offset, bytes: meta } of metas) meta.copy(edited, offset)
  return edited
}

t.test("a member's database has the keys and the revision that etcdctl listed", async (t) => {
  const listed = LISTED.kvs.map(
    ({ key, create_revision, mod_revision }) => `${atob(key)} ${create_revision} ${mod_revision}`,
  )
  t.same(await keysIn(DATABASE), listed.sort())
  const [, id] = /"member_id":(\d+)/.exec(RECORDED['keys.json'].toString())
  t.match(readState(open(DATABASE)), {
    revision: LISTED.header.revision,
    version: '3.5.0',
    members: [{ id, name: 'cp1', peerUrls: ['https://192.0.2.11:2380'], learner: false }],
  })
  const log = continueWal(emptyWal(), RECORDED[WAL], true)
  t.match(log, { memberId: id, lastIndex: readState(open(DATABASE)).appliedIndex, snapshots: [0, 101, 202] })
})

t.test('a promoted member is a voter, although etcd 3.5.16 goes on listing it as a learner', async (t) => {
  const [{ id }] = readState(open(DATABASE)).members
  const entry = (number) => ({
    key: Buffer.from(number.toString(16)),
    value: Buffer.from('{"peerURLs":[],"isLearner":true}'),
  })
  const patches = editBolt(open(DATABASE), { replace: { members: [entry(BigInt(id)), entry(7n)] }, append: {} })
  const { members } = readState(open(patched(DATABASE, patches)))
  t.same(Object.fromEntries(members.map((each) => [each.id, each.learner])), { [id]: false, 7: true })
})

t.test('a snapshot tells its cluster, its age, its keys, and what has changed since', async (t) => {
  const { clusters, taken, samples, marks } = await readSnapshotFacts(open(SNAPSHOT))
  t.match(clusters, [/^[\da-f]{8}$/])
  t.equal(new Date(taken).toISOString().slice(0, 10), '2026-12-31')
  t.same(samples.map(({ provider }) => provider).sort(), ['aescbc:v1:key1', 'aesgcm:v1:key1', 'secretbox:v1:key1'])
  t.same(compareMarks(marks, await markObjects(storedKeys(open(DATABASE)))), [
    { kind: 'pods', created: 2, changed: 0, deleted: 0 },
    { kind: 'podtemplates', created: 0, changed: 1, deleted: 4 },
  ])
})

t.test('a restore writes the log that etcdutl writes, byte for byte', async (t) => {
  const { bytes } = firstLog(CLUSTER, 'cp1').wal
  t.ok(Buffer.concat([bytes], 4096).equals(RECORDED['restored.wal']))
})

t.test('a restore keeps every key, and changes the members and the revision', async (t) => {
  const once = restored(SNAPSHOT)
  const twice = restored(once, { ...CLUSTER, token: 'other', revision: 2_000_000_000 })
  t.same([await keysIn(once), await keysIn(twice)], [await keysIn(SNAPSHOT), await keysIn(SNAPSHOT)])
  const [first, second] = [once, twice].map((bytes) => readState(open(bytes)))
  t.match(
    [first, second],
    [
      { revision: 1e9, appliedIndex: 2 },
      { revision: 2e9, appliedIndex: 2 },
    ],
  )
  t.same(first.members.map(({ name }) => name).sort(), ['cp1', 'cp2'])
  t.equal(new Set([...first.members, ...second.members].map(({ id }) => id)).size, 4, 'each token gives other ids')
  for (const page of [0, 1])
    t.same(readState(open(overwritten(once, page * 4096, 80))), first, 'either meta page will do')
})

t.test('damage to a database is called that, and never crashes', async (t) => {
  t.throws(() => open(SNAPSHOT.subarray(0, 100_000)), /it is cut off/)
  t.throws(() => open(Buffer.alloc(9000)), /does not begin as a database/)
  let found = 0
  const place = fc.integer({ min: 0, max: SNAPSHOT.length - 5000 })
  const property = fc.asyncProperty(place, fc.integer({ min: 1, max: 5000 }), fc.nat(255), async (...damage) => {
    try {
      await readSnapshotFacts(open(overwritten(SNAPSHOT, ...damage)))
    } catch (error) {
      if (!(error instanceof DamagedData)) throw error
      found++
    }
  })
  await fc.assert(property, { numRuns: 100, seed: 1 })
  t.ok(found > 30, `${found} of 100 were found`)
})

t.test('a log may end in a torn record, and be damaged nowhere else', async (t) => {
  const whole = continueWal(emptyWal(), RECORDED[WAL], true)
  t.throws(() => continueWal(emptyWal(), overwritten(RECORDED[WAL], 3000, 1), true), /is unreadable/)
  t.throws(() => continueWal(emptyWal(), Buffer.alloc(4096), true), /holds no record/)
  const entry = { type: RECORD.entry, data: encode(0, whole.term, whole.lastIndex + 1, Buffer.alloc(2000, 1)) }
  const longer = Buffer.concat([RECORDED[WAL].subarray(0, whole.offset), writeRecords([entry], whole.checksum)])
  for (const torn of [overwritten(longer, longer.length - 1100, 1100, 0), longer.subarray(0, -100)]) {
    t.same(continueWal(emptyWal(), torn, true), whole)
    t.throws(() => continueWal(emptyWal(), torn, false), /is unreadable/)
  }

  const ahead = continueWal(emptyWal(), longer, true)
  t.same([ahead.committed, ahead.lastIndex], [whole.lastIndex, whole.lastIndex + 1])
  const committed = continueWal(emptyWal(), Buffer.concat([longer, commitOfAll(ahead)]), true)
  t.match(committed, { committed: ahead.lastIndex, term: ahead.term, vote: ahead.vote })
})
