import t from 'tap'
import { ensureLab, nodemend, on, spoilLab, until } from '../lab/lab.ts'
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
    if (addresses.cp3) await assertPreviewGivesUp(t)
    await moving.repair(t, 'change-node-ip')
    await moving.assertAtHome(t, uids, PLANES, ['w1'])
    t.same(await memberIds(), ids, "etcd's members are the same ones")
  })
}

await t.test('afterwards kubeadm still works', async (t) => {
  await moving.assertFreshWorkerJoins(t, 'w2', '10.213.0.122')
  await moving.assertSurvivesRenewalAndReboot(t, PLANES)
})

async function assertPreviewGivesUp(t) {
  for (const host of PLANES)
    await until(() => on(host, 'curl -s 127.0.0.1:2381/metrics | grep -x "etcd_server_has_leader 0"'))
  const { status, events } = await nodemend(['run', 'change-node-ip', '-i', moving.movedInventory, '--check', '--json'])
  const unknowns = events.flatMap(({ unknown }) => unknown ?? []).join('\n')
  t.equal(status, 0, 'a check of the dead cluster succeeds')
  t.match(unknowns, /cp1: .*its etcd has no leader/, 'and says why no API server can answer')
  t.notMatch(unknowns, /no answer in [36] s/, 'without sitting out a timeout')
}
