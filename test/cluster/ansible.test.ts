import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import t from 'tap'
import { BOOT_ID_PATH } from '#modules/builtin/system/boot-id.ts'
import { loadCases } from '../ansible/cases.ts'
import { compareWithAnsible } from '../ansible/compare.ts'
import { labSite } from '../ansible/lab-site.ts'
import { anyLab, kubectl, nodemend, on, scratch, until, writeInventory } from '../lab/lab.ts'

const BASELINE = fileURLToPath(new URL('../bench/node-baseline.yml', import.meta.url))

const workers = Object.keys(await anyLab()).filter((name) => name.startsWith('w'))
const inventory = await writeInventory(workers)

await t.test('the benchmark playbook runs unchanged, and a second run changes nothing', async (t) => {
  const undo = 'systemctl disable --now baseline; rm -rf /srv/baseline /etc/systemd/system/baseline.service'
  t.teardown(() => Promise.all(workers.map((host) => on(host, `${undo}; systemctl daemon-reload`))))
  for (const recap of [
    { ok: 31, changed: 20 },
    { ok: 30, changed: 0 },
  ]) {
    const { status, events } = await nodemend(['run', BASELINE, '-i', inventory, '--json'])
    t.equal(status, 0)
    t.match(events.at(-1).hosts, Object.fromEntries(workers.map((host) => [host, recap])))
  }
  t.equal(await on('w1', 'systemctl is-active baseline; cat /srv/baseline/node'), 'active\nw1')
})

await t.test("a unit's states are the same from systemd's socket as from systemctl", async (t) => {
  const loop = ['ssh', 'sshd', 'kubelet.service', 'getty@tty9', 'rescue', 'no-such-unit']
  const task = { systemd: { name: '{{ item }}', masked: false }, loop, check_mode: true }
  const playbook = join(scratch, 'states.json')
  writeFileSync(
    playbook,
    JSON.stringify([{ hosts: 'w1', gather_facts: false, tasks: [task, { ...task, register: 'all' }] }]),
  )
  const { events } = await nodemend(['run', playbook, '-i', inventory, '--json'])
  const statuses = events.filter(({ type }) => type === 'item').map(({ result }) => result.status)
  t.equal(statuses.length, loop.length * 2)
  t.same(
    statuses.slice(0, loop.length),
    statuses
      .slice(loop.length)
      .map(({ LoadState, ActiveState, UnitFileState = '' }) => ({ LoadState, ActiveState, UnitFileState })),
  )
})

await t.test('resuming a reboot that timed out does not reboot again', async (t) => {
  const playbook = join(scratch, 'reboot.json')
  const tasks = [{ reboot: { reboot_timeout: '{{ patience }}' } }]
  writeFileSync(playbook, JSON.stringify([{ hosts: 'w1', gather_facts: false, tasks }]))
  const bootId = () => on('w1', `systemctl is-active -q ssh && cat ${BOOT_ID_PATH}`)
  const first = await bootId()
  t.equal((await nodemend(['run', playbook, '-i', inventory, '-e', 'patience=0'])).status, 1)
  await until(async () => (await bootId()) !== first)
  const second = await bootId()
  t.match(await nodemend(['resume', 'last', '-e', 'patience=60']), { status: 0 })
  t.equal(await bootId(), second)
})

// `npm test` and ansible-renewed have the other cases. Words on the command line choose, when this file is run by itself.
const chosen = process.argv.slice(2)
const site = labSite(inventory)
for (const testCase of loadCases()) {
  const wanted = chosen.length > 0 ? chosen.some((word) => testCase.name.includes(word)) : testCase.real_host
  if (wanted && !testCase.packages) await t.test(testCase.name, (t) => compareWithAnsible(t, testCase, site))
}

// Workers were rebooted, and the next test file wants a healthy cluster.
await until(() => kubectl('-n', 'kube-system', 'logs', '--tail=1', '-l', 'k8s-app=kube-proxy').then(() => true))
