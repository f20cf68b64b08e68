import t from 'tap'
import { ensureLab } from '../lab/lab.ts'
import * as layouts from './layouts.ts'
import { movedInventory } from './moving.ts'
import { removesDeadControlPlane } from './dead-node.ts'
import { becomesClean } from './doctoring.ts'
import { LONG } from './long.ts'
import { resetOnVip } from './resetting.ts'
import * as scenarios from './three-planes.ts'

await ensureLab('vip')

await t.test('doctor has nothing to say', layouts.doctorIsSilent)
await t.test('topology', layouts.vipTopologyIsRight)
// Frozen, since kubelet would take minutes to bring back a member that its own API server is waiting for.
await t.test('with one member down, no other is touched', (t) =>
  scenarios.refusesWithMemberDown(t, { stop: 'kill -STOP $(pidof etcd)', start: 'kill -CONT $(pidof etcd)' }),
)
await t.test('reset-and-rejoin', resetOnVip)
await t.test('change-node-ip', LONG, async (t) => {
  await scenarios.moves(t, scenarios.EVERY_HOST, scenarios.VIP)
  await becomesClean(t, '-i', movedInventory)
})
await t.test('a dead control plane', LONG, (t) => removesDeadControlPlane(t, /Take cp3 out of haproxy on cp1, cp2/))
