import t from 'tap'
import { ensureLab, spoilLab } from '../lab/lab.ts'
import * as moving from './moving.ts'

const PLANES = ['cp1', 'cp2', 'cp3']
const memberIds = async () => (await moving.members()).map(({ name, ID }) => `${name} ${ID}`).sort()

await ensureLab('ha')
spoilLab()
const uids = await moving.plantWitnesses()
const ids = await memberIds()

const MOVES = {
  'all of the cluster at once': { cp1: '10.213.0.111', cp2: '10.213.0.112', cp3: '10.213.0.113', w1: '10.213.0.121' },
  'two control planes swap addresses': { cp1: '10.213.0.112', cp2: '10.213.0.111' },
  'one of three control planes': { cp2: '10.213.0.152' },
}

for (const [name, addresses] of Object.entries(MOVES)) {
  await t.test(name, async (t) => {
    await moving.moveHosts(addresses)
    await moving.repair(t, 'change-node-ip')
    await moving.assertAtHome(t, uids, PLANES, ['w1'])
    t.same(await memberIds(), ids, "etcd's members are the same ones")
  })
}

await t.test('afterwards kubeadm still works', async (t) => {
  await moving.assertFreshWorkerJoins(t, 'w2', '10.213.0.122')
  await moving.assertSurvivesRenewalAndReboot(t, PLANES)
})
