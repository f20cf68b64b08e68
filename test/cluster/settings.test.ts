// The preview, drift and rollback of mounts, the name and the time zone. It leaves the host as it found it.
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { parseArgs } from 'node:util'
import t from 'tap'
import { anyLab, nodemend, on, scratch, writeInventory } from '../lab/lab.ts'

const PLAYBOOK = fileURLToPath(new URL('fixtures/settings.yml', import.meta.url))

const { values } = parseArgs({ options: { on: { type: 'string' } } })
if (!values.on) await anyLab()
const host = values.on ?? 'w1'
const inventory = await writeInventory([host])

async function cli(...args) {
  const outcome = await nodemend(args)
  return { ...outcome, text: outcome.stdout + outcome.stderr }
}
const run = (playbook, ...flags) => cli('run', playbook, '-i', inventory, '--json', ...flags)
const outline = ({ events }) =>
  events
    .filter(({ type }) => type === 'result')
    .map(({ status, changes }) => [status, changes?.map(({ summary }) => summary.replace(/ansible\.\w+/, 'TEMPORARY'))])
const state = () =>
  on(
    host,
    `findmnt -rno TARGET,SOURCE,OPTIONS | grep ^/mnt/t/ | sort; find /mnt/t -printf '%p %m\\n' | sort
     hostname; readlink /etc/localtime; cat /etc/fstab /etc/hostname /etc/machine-info /etc/timezone 2>&1; true`,
  )

t.teardown(() =>
  on(
    host,
    `findmnt -rno TARGET | grep ^/mnt/t/ | xargs -r umount
     sed -i '\\,/mnt/t/,d' /etc/fstab; rm -rf /mnt/t /usr/share/zoneinfo/Test`,
  ),
)
await on(
  host,
  `set -e; mkdir -p /mnt/t/data /mnt/t/bound /mnt/t/resized /mnt/t/empty /usr/share/zoneinfo/Test; cd /mnt/t
   echo TZif > /usr/share/zoneinfo/Test/Zone; touch data/kept ready
   echo '/mnt/t/data /mnt/t/bound none bind,nosuid 0 0' >> /etc/fstab; mount /mnt/t/bound
   mount -t tmpfs tmpfs resized; touch resized/kept; mount -t tmpfs -o size=1m,mode=700,nodev tmpfs empty`,
)
const before = await state()

await t.test('a preview says what the run then does, and a rollback takes it back', async (t) => {
  const preview = await run(PLAYBOOK, '--check')
  t.equal(preview.status, 0, preview.status ? preview.text : 'later tasks know the mounts and the name')
  t.equal(await state(), before)
  const applied = await run(PLAYBOOK)
  t.same(outline(applied), outline(preview))
  const runId = applied.events.find((event) => event.run).run

  const steady = await cli('drift', PLAYBOOK, '-i', inventory)
  t.equal(steady.status, 0, steady.status ? steady.text : 'a remount and a temporary folder are no drift')
  await on(host, 'mount -o remount,size=3m /mnt/t/resized; umount /mnt/t/brief; hostname other')
  t.match(await cli('drift', PLAYBOOK, '-i', inventory), { status: 2, text: /mount \/mnt\/t\/brief[^]*renamed/ })
  t.match(await cli('rollback', runId, '--yes'), { status: 1, text: /mount at \/mnt\/t\/resized has been changed/ })

  await on(host, 'mount -o remount,size=2m /mnt/t/resized')
  const undone = await cli('rollback', runId, '--yes')
  t.equal(undone.status, 0, undone.status ? undone.text : 'it is rolled back')
  // The kernel rounds the default size of a tmpfs once it is named.
  const lines = (text) => text.replace(/(resized .*),size=\d{5,}k/, '$1').split('\n')
  t.same(lines(await state()), lines(before))
})

await t.test('a resumed run has the same temporary folder', async (t) => {
  await on(host, 'rm /mnt/t/ready')
  const failed = await run(PLAYBOOK)
  t.not(failed.status, 0)
  await on(host, 'touch /mnt/t/ready')
  t.equal((await cli('resume', 'last')).status, 0)
  t.notMatch(await on(host, 'ls /mnt/t'), /ansible\./)
  t.equal((await cli('rollback', 'last', '--yes')).status, 0)
})

await t.test('the unmount of a tmpfs that holds files cannot be undone', async (t) => {
  const tasks = [{ mount: { path: '/mnt/t/resized', state: 'unmounted' } }]
  writeFileSync(join(scratch, 'unmount.json'), JSON.stringify([{ hosts: 'all', gather_facts: false, tasks }]))
  t.match((await run(join(scratch, 'unmount.json'), '--check')).text, /"irreversible":true/)
})
