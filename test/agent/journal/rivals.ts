import { chmodSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { applyChange, describeChange } from '#agent/journal/apply.ts'
import { Journal } from '#agent/journal/journal.ts'
import { releaseTemporaries } from '#agent/journal/temporaries.ts'
import { checkUndo, lastingEntries } from '#agent/journal/undo.ts'
import { scratch } from '../../support/tree.ts'
import { fakeCluster } from '../cluster/fake-cluster.ts'

const STEP = { key: 'step', name: 'step', order: 1, block: 'play' }
const MAP = '/api/v1/namespaces/default/configmaps/settings'
const map = (a) => ({ metadata: { name: 'settings' }, data: { a } })
const CREATE = { kind: 'api-create', path: MAP, object: map('ours') }
const PATCH = { kind: 'api-patch', path: MAP, edits: [{ at: ['data', 'a'], from: 'old', to: 'ours' }] }
const DELETE = { kind: 'api-delete', path: MAP }

/** Journals one change. As its write arrives, a `rival` object is stored, or the server answers with `status`. */
async function attempt(t, change, { first, rival, status } = {}) {
  const objects = { [MAP]: first }
  let struck = false
  const { host, write } = await fakeCluster(t, objects, ({ method }) => {
    if (method === 'GET' || struck) return
    struck = true
    if (rival) write(MAP, rival)
    return status && [status, { message: 'no' }]
  })
  const journal = new Journal(scratch(t), 'run-1')
  const about = { step: STEP, report: await describeChange(change, host) }
  const error = await applyChange(change, host, journal, about).then(
    () => undefined,
    ({ code }) => code,
  )
  return {
    objects,
    write,
    error,
    release: () => releaseTemporaries(journal, undefined, async () => host),
    rollback: () => wouldUndo(lastingEntries(journal.entries), host),
  }
}

/** The kinds that a rollback would apply, or the codes of its refusals. */
async function wouldUndo(entries, host) {
  const { todo, refusals } = await checkUndo(entries, host)
  return [...refusals.map(({ code }) => code), ...todo.flatMap(({ inverse }) => inverse.map(({ kind }) => kind))]
}

t.test('a rollback spares the object of a rival who created it first', async (t) => {
  for (const [rival, error] of [[map('theirs'), 'conflict'], [map('ours')]]) {
    const run = await attempt(t, CREATE, { rival })
    t.equal(run.error, error)
    t.strictSame(await run.rollback(), [])
  }
})

t.test('so does the end of a temporary creation', async (t) => {
  for (const [setting, left] of [[{ rival: map('theirs') }, 'theirs'], [{}]]) {
    const { release, objects } = await attempt(t, { ...CREATE, temporary: true }, setting)
    await release()
    t.equal(objects[MAP]?.data.a, left)
  }
})

t.test('a rollback deletes what the run created, also once edited, but no successor', async (t) => {
  const { rollback, write, objects } = await attempt(t, CREATE)
  write(MAP, map('edited'))
  t.strictSame(await rollback(), ['api-delete'])
  delete objects[MAP]
  write(MAP, map('successor'))
  t.strictSame(await rollback(), [])
})

t.test('a write that was refused is not undone, even if someone has made it since', async (t) => {
  for (const [change, first, since] of [
    [CREATE, undefined, map('ours')],
    [PATCH, map('old'), map('ours')],
    [DELETE, map('old'), undefined],
  ]) {
    const { rollback, objects } = await attempt(t, change, { first, status: 403 })
    objects[MAP] = since
    t.strictSame(await rollback(), [], change.kind)
  }
})

t.test('a write that timed out is undone only if what is there is its doing', async (t) => {
  for (const [change, first, found, expected] of [
    [CREATE, undefined, map('ours'), ['api-delete']],
    [CREATE, undefined, map('theirs'), []],
    [PATCH, map('old'), map('ours'), ['api-patch']],
    [PATCH, map('old'), map('theirs'), ['conflict']],
    [DELETE, map('old'), undefined, ['api-create']],
  ]) {
    const { rollback, objects } = await attempt(t, change, { first, status: 504 })
    objects[MAP] = found
    t.strictSame(await rollback(), expected, `${change.kind} and then ${found?.data.a}`)
  }
})

t.test("so is a change of a member's address, or of a mode, that was cut short", async (t) => {
  const { host: base } = await fakeCluster(t)
  let peerUrls = ['https://old']
  const host = { ...base, etcd: () => ({ members: async () => [{ id: '1', peerUrls }] }) }
  const path = '/etc/kubernetes/admin.conf'
  for (const [change, set, ours, theirs] of [
    [
      { kind: 'etcd-member-update', id: '1', peerUrls: ['https://ours'] },
      (url) => (peerUrls = [url]),
      'https://ours',
      'https://theirs',
    ],
    [{ kind: 'attributes', path, mode: 0o640 }, (mode) => chmodSync(join(host.root, path), mode), 0o640, 0o400],
  ]) {
    const journal = new Journal(scratch(t), 'run-1')
    const member = { ...host.etcd(), updateMember: async () => {} }
    await applyChange(change, { ...host, etcd: () => member }, journal, {
      step: STEP,
      report: { kind: change.kind, summary: '' },
    })
    const entries = journal.entries.map((entry) => ({ ...entry, outcome: undefined }))
    set(ours)
    t.strictSame(await wouldUndo(entries, host), [change.kind])
    set(theirs)
    t.strictSame(await wouldUndo(entries, host), ['conflict'])
  }
})
