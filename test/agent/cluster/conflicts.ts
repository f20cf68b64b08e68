import t from 'tap'
import { handlerFor } from '#agent/journal/handlers.ts'
import { planners } from '../../support/modules.ts'
import { fakeCluster } from './fake-cluster.ts'

const MAP = '/api/v1/namespaces/default/configmaps/settings'
const POD = '/api/v1/namespaces/default/pods/db'
const LEASE = '/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/nodemend-disruption'
const PATCH = { kind: 'api-patch', path: MAP, edits: [{ at: ['data', 'a'], from: 'old', to: 'ours' }] }

const map = (data) => ({ metadata: { name: 'settings' }, data })

/** Just before each of our writes arrives, the next of `theirs` is stored at `path`. Undefined deletes the object. */
async function race(t, path, first, ...theirs) {
  const objects = { '/version': { minor: '30' }, [path]: first }
  const writes = []
  const cluster = await fakeCluster(t, objects, ({ method }) => {
    if (method === 'GET') return
    writes.push(method)
    if (theirs.length === 0) return
    const object = theirs.shift()
    if (object) cluster.write(path, object)
    else delete objects[path]
  })
  return { ...cluster, objects, writes }
}

t.test('the fake raises the version with each write, and refuses an older one', async (t) => {
  const api = (await fakeCluster(t)).host.api()
  const created = await api.create(MAP, map({ a: '1' }))
  const replaced = await api.replace(MAP, { ...created, data: { a: '2' } })
  t.ok(Number(replaced.metadata.resourceVersion) > Number(created.metadata.resourceVersion))
  await t.rejects(api.replace(MAP, { ...created, data: { a: '3' } }), { status: 409 })
  t.strictSame(await api.get(MAP), replaced)
})

t.test('a patch keeps what others write to other fields, however often', async (t) => {
  const theirs = ['1', '2'].map((b) => map({ a: 'old', b }))
  const { apply, objects, writes } = await race(t, MAP, map({ a: 'old' }), ...theirs)
  await apply(PATCH)
  t.strictSame(objects[MAP].data, { a: 'ours', b: '2' })
  t.strictSame(writes, ['PUT', 'PUT', 'PUT'])
})

t.test('a patch gives way, in all its fields, to a write to one of them', async (t) => {
  const { apply, objects } = await race(t, MAP, map({ a: 'old' }), map({ a: 'theirs' }))
  await t.rejects(apply({ ...PATCH, edits: [{ at: ['data', 'b'], to: 'ours' }, ...PATCH.edits] }), {
    code: 'conflict',
    message: 'Someone else has changed data.a of configmap default/settings',
  })
  t.strictSame(objects[MAP].data, { a: 'theirs' })
})

t.test('a patch is done if the other writer set the same value', async (t) => {
  const { apply, objects, writes } = await race(t, MAP, map({ a: 'old' }), map({ a: 'ours', b: 'theirs' }))
  await apply(PATCH)
  t.strictSame(objects[MAP].data, { a: 'ours', b: 'theirs' })
  t.strictSame(writes, ['PUT'])
})

t.test('a patch does not hit the item that has moved into its place in a list', async (t) => {
  const { apply, objects } = await race(t, MAP, map({ list: ['proxy'] }), map({ list: ['theirs', 'proxy'] }))
  await t.rejects(apply({ ...PATCH, edits: [{ at: ['data', 'list', 0], from: 'proxy' }] }), { code: 'conflict' })
  t.strictSame(objects[MAP].data.list, ['theirs', 'proxy'])
})

t.test('a patch does not bring back an object that was deleted', async (t) => {
  const { apply, objects } = await race(t, MAP, map({ a: 'old' }), undefined)
  await t.rejects(apply(PATCH), { message: /not found|no longer exists/ })
  t.equal(objects[MAP], undefined)
})

t.test('the undo of a patch keeps what others write meanwhile', async (t) => {
  const { apply, objects } = await race(t, MAP, map({ a: 'ours' }), map({ a: 'ours', b: 'theirs' }))
  await apply(...handlerFor(PATCH).undo.inverse(PATCH))
  t.strictSame(objects[MAP].data, { a: 'old', b: 'theirs' })
})

t.test("a creation accepts another's object only if it has all of ours", async (t) => {
  const create = { kind: 'api-create', path: MAP, object: map({ a: 'ours' }) }
  const same = await race(t, MAP, undefined, map({ a: 'ours', b: 'theirs' }))
  await same.apply(create)
  t.strictSame(same.objects[MAP].data, { a: 'ours', b: 'theirs' })
  const other = await race(t, MAP, undefined, map({ a: 'theirs' }))
  await t.rejects(other.apply(create), { code: 'conflict', message: /Someone else has created/ })
  t.strictSame(other.objects[MAP].data, { a: 'theirs' })
})

for (const change of [
  { kind: 'api-delete', path: POD, uid: 'first' },
  { kind: 'evict', pods: [{ namespace: 'default', name: 'db', uid: 'first' }], timeout: 30 },
]) {
  t.test(`${change.kind} removes an object that was edited, and spares a successor of the same name`, async (t) => {
    const pod = (uid) => ({ metadata: { name: 'db', namespace: 'default', uid } })
    for (const [uid, left] of [
      ['first', undefined],
      ['second', 'second'],
    ]) {
      const { apply, objects } = await race(t, POD, pod('first'), pod(uid))
      await apply(change)
      t.equal(objects[POD]?.metadata.uid, left)
    }
  })
}

t.test('of two who both read an expired lock, the later writer does not get it', async (t) => {
  const lease = (holderIdentity, renewTime) => ({
    metadata: {},
    spec: { holderIdentity, renewTime, leaseDurationSeconds: 0 },
  })
  const expired = lease('gone', '2020-01-01T00:00:00.000000Z')
  const { host, apply, objects } = await race(t, LEASE, expired, lease('bob', new Date().toISOString()))
  const { changes } = await planners.hold_lock({ holder: 'ann', seconds: 40 }, host)
  await t.rejects(apply(...changes), { code: 'conflict' })
  t.equal(objects[LEASE].spec.holderIdentity, 'bob')
})
