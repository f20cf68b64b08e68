import t from 'tap'
import * as layouts from './layouts.ts'
import { movedInventory } from './moving.ts'
import { removesDeadControlPlane, removesDeadWorker } from './dead-node.ts'
import { LONG } from './long.ts'
import { becomesClean } from './doctoring.ts'
import { resetOnSpray } from './resetting.ts'
import * as scenarios from './three-planes.ts'

await scenarios.labWithProxy('spray')

await t.test('purge-proxy-env', scenarios.purgesTheProxy)
await t.test('doctor has nothing to say', layouts.doctorIsSilent)
await t.test('topology', layouts.sprayTopologyIsRight)
await t.test('with one member down, no other is touched', (t) =>
  scenarios.refusesWithMemberDown(t, { stop: 'systemctl stop etcd', start: 'systemctl start etcd' }),
)
await t.test('reboot-for-kernel', scenarios.rebootsEveryHost)
await t.test('reset-and-rejoin', resetOnSpray)
await t.test('change-node-ip', async (t) => {
  await scenarios.moves(t, scenarios.EVERY_HOST, scenarios.SPRAY)
  await becomesClean(t, '-i', movedInventory)
})
await t.test('a dead worker', removesDeadWorker)
await t.test('a dead control plane', LONG, (t) =>
  removesDeadControlPlane(t, /Take cp3 out of the API server's --etcd-servers on cp1, cp2/),
)
