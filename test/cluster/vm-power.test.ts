// Cuts the power of a real machine at seeded points of its journal. `CUTS=all` tries every point.
import { fileURLToPath } from 'node:url'
import t from 'tap'
import { sha256 } from '#lib/data.ts'
import { arm, pointsPassed } from '../faults/inject.ts'
import { down, inventory, nodemend, on, startNodemend, unplug, vm } from '../lab/lab.ts'
import { faultHost, faultyRuntime, STATE } from './striking.ts'

const { SEED: seed = '1', CUTS: cuts = '8' } = process.env
const PLAYBOOK = fileURLToPath(new URL('fixtures/power-cut.yml', import.meta.url))
const FILES = `find /srv/cut /etc/fstab /etc/sysctl.d /etc/modules-load.d -type f ! -name '.nodemend-*' | sort | xargs sha256sum`
const WHOLE_STATE = `${FILES}; find /srv/cut -printf '%p %m\\n' | sort; find /etc -name '.nodemend-*'
  lsmod | grep -o ^vxlan; sysctl vm.swappiness; findmnt -no FSTYPE /mnt; true`

await down()
await vm('vm1')
await on(
  'vm1',
  'mkdir /srv/cut; cd /srv/cut; yes old | head -200000 > large; printf "a=1\\nlimit=1\\n" > settings; echo x > unwanted',
)
const host = faultHost('vm1')
const RUN = ['run', PLAYBOOK, '-i', inventory, '--json', ...(await faultyRuntime(['vm1']))]

async function succeeds(t, args: string[]) {
  const { status, events, stderr } = await nodemend(args)
  t.same([status, events.flatMap(({ error }) => error ?? []), stderr], [0, [], ''], args[0])
}
const rollBack = (t) => succeeds(t, ['rollback', 'last', '--yes', '--json'])

const before = await on('vm1', WHOLE_STATE)
await succeeds(t, RUN)
const [after, points] = [await on('vm1', WHOLE_STATE), await pointsPassed(host)]
await rollBack(t)
t.equal(await on('vm1', WHOLE_STATE), before)
const whole = new Set(`${before}\n${after}`.split('\n'))

const shuffled = points
  .map((_, point) => point)
  .sort((a, b) => sha256(`${seed} ${a}`).localeCompare(sha256(`${seed} ${b}`)))
for (const [turn, point] of shuffled.slice(0, cuts === 'all' ? undefined : Number(cuts)).entries()) {
  const resumes = turn % 2 === 0
  await t.test(`${points[point]}, and then ${resumes ? 'resume' : 'rollback'}`, async (t) => {
    await arm(host, point)
    await on('vm1', 'sync')
    const run = startNodemend(RUN)
    await on('vm1', `cat ${STATE}-faults/reached`)
    await unplug('vm1')
    run.child.kill('SIGKILL')
    await run.ended
    await vm('vm1')
    await arm(host)
    t.same(
      (await on('vm1', FILES)).split('\n').filter((line) => !whole.has(line)),
      [],
      'no file is torn',
    )
    if (resumes) {
      await succeeds(t, ['resume', 'last', '--json'])
      t.equal(await on('vm1', WHOLE_STATE), after)
    }
    await rollBack(t)
    t.equal(await on('vm1', WHOLE_STATE), before)
  })
}
