// The scenarios of restore-etcd that every layout goes through.
import { kubectl, nodemend, on, tryOn, until } from '../lab/lab.ts'
import { apply, get } from './disruption.ts'
import { assertWhole, backUp, DATA, isOnDisk, succeed, votersOn, write, written } from './recovering.ts'
import { faultyRuntime, strikeUntilDone } from './striking.ts'
import { inventory } from '../lab/lab.ts'

const LATE_POD = `
apiVersion: v1
kind: Pod
metadata: { name: late }
spec:
  nodeName: w1
  terminationGracePeriodSeconds: 0
  containers: [{ name: main, image: "lab.local/busybox:1", command: [sleep, "4242"] }]
`

const latePodRuns = async () => (await tryOn('w1', "pgrep -fx 'sleep 4242'")).status === 0

export async function restoresAndRollsBack(t, planes: string[]) {
  const early = await write('cp1', 'early')
  await backUp(t)
  const [late, members] = [await write('cp1', 'late'), await votersOn('cp1')]
  await kubectl('delete', 'configmap', early[0])
  await apply(LATE_POD)
  await until(latePodRuns)
  const { resourceVersion } = (await get('configmap', late[0])).metadata

  const text = await succeed(t, 'restore-etcd', '-e', 'backup=last')
  t.match(
    text,
    new RegExp(`Created since, and lost: .*configmaps ${late.length}\\b.*pods 1\\b`),
    'the plan counts the loss',
  )
  t.match(text, /Deleted since, and brought back: .*configmaps 1\b/)
  t.same([await written('early'), await written('late')], [early, []], 'the objects are those of the backup')
  const watch = `/api/v1/namespaces/default/configmaps?watch=1&timeoutSeconds=5&resourceVersion=${resourceVersion}`
  t.match(await kubectl('get', '--raw', watch), /"reason":"Expired","code":410/, 'an old watch has to list again')
  t.notOk(await latePodRuns(), 'the pod that was made since is gone from its node')
  t.same(
    (await votersOn('cp1')).filter((member) => members.includes(member)),
    [],
    'every member has a new id',
  )
  await assertWhole(t, planes)

  const rollback = await nodemend(['rollback', 'last', '--yes'])
  if (process.env.SHOW) console.error(rollback.stdout)
  t.equal(rollback.status, 0, 'the rollback succeeds', { output: rollback.stdout + rollback.stderr })
  t.same([await written('early'), await written('late')], [early.slice(1), late], 'it returns the newer data')
  t.same(await votersOn('cp1'), members)
  t.ok(await until(latePodRuns), 'and its pod')
  await assertWhole(t, planes)
  await kubectl('delete', 'pod', 'late')
  await kubectl('delete', 'configmaps', '-l', 'writer')
}

export async function restoresDespiteStrikes(t, planes: string[]) {
  const [before, after] = ['kept', 'newest'].map((word) => word + Date.now())
  const kept = await write('cp1', before)
  await backUp(t)
  const [newest] = await write('cp1', after)
  const command = ['run', 'restore-etcd', '-i', inventory, '-e', 'backup=last', '--yes', '--json']
  const afterStrike = async () => {
    for (const host of planes) t.ok(await isOnDisk([host], newest), `${host} still has the newest data`)
  }
  await strikeUntilDone(
    t,
    [...command, ...(await faultyRuntime([...planes, 'w1', ...(planes.length > 1 ? [] : ['w2'])]))],
    { hosts: planes, strikes: 6, stride: 7, fatal: true, afterStrike },
  )
  t.same([await written(before), await written(after)], [kept, []])
  await afterStrike()
  await assertWhole(t, planes)
  for (const host of planes) t.notMatch(await on(host, `ls -A ${DATA}`), /\.tmp/, `no draft is left on ${host}`)
}
