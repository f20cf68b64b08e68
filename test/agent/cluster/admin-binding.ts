import { rmSync } from 'node:fs'
import t from 'tap'
import { handlerFor } from '#agent/journal/handlers.ts'
import { ADMIN_BINDING, ADMIN_BINDING_PATH } from '#agent/kubeadm/admin-binding.ts'
import { adminRefusal } from '#checks/admin-binding/collect.ts'
import { openFactContext } from '#checks/collector.ts'
import { adminBinding } from '#modules/kubeadm/api/admin-binding/plan.ts'
import { fakeCluster } from './fake-cluster.ts'

async function clusterWith(t, binding) {
  const objects = { '/api/v1/nodes': { items: [] }, [ADMIN_BINDING_PATH]: binding }
  const cluster = await fakeCluster(t, objects, ({ path, groups }) => {
    if (path === '/readyz') return [200, 'ok']
    const isBound = objects[ADMIN_BINDING_PATH]?.subjects.some(({ name }) => name === groups)
    return isBound || groups === 'system:masters' ? undefined : [403, { message: 'forbidden' }]
  })
  return { ...cluster, objects, seen: async () => (await adminRefusal.read(openFactContext(cluster.host)))?.binding }
}

t.test("admin.conf's binding is created and taken back with super-admin.conf", async (t) => {
  const { host, apply, objects, seen } = await clusterWith(t)
  t.equal(await seen(), 'missing')
  const { changes, waits } = await adminBinding({}, host)
  t.equal(await waits[0].until(), 'it refuses')
  await apply(...changes)
  t.same([await waits[0].until(), await seen(), await adminBinding({}, host)], [true, undefined, {}])
  await apply(...handlerFor(changes[0]).undo.inverse(changes[0]))
  t.notOk(objects[ADMIN_BINDING_PATH])
})

t.test('a binding that was edited, or cannot be seen, is left alone', async (t) => {
  const { host, seen } = await clusterWith(t, { ...ADMIN_BINDING, subjects: [{ kind: 'Group', name: 'ops' }] })
  await t.rejects(adminBinding({}, host), { code: 'refused', message: /someone has changed/ })
  rmSync(`${host.root}/etc/kubernetes/super-admin.conf`)
  await t.rejects(adminBinding({}, host), { code: 'refused', message: /has no \S+super-admin.conf/ })
  t.equal(await seen(), 'unseen')
})
