// doctor on what a real run leaves when its controller is killed.
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { inventory, nodemend, on, scratch, spoilLab, startNodemend, tryOn, until } from '../lab/lab.ts'
import { showDoctor } from './doctoring.ts'

const TASKS = [
  { cluster_lock: {} },
  { block: [{ drain: { node: 'w1', delete_unmanaged_pods: true } }, { command: 'sleep 600' }] },
]

/** It spoils the lab. */
export async function findsWhatAKilledRunLeft(t) {
  spoilLab()
  const playbook = join(scratch, 'hangs.yml')
  writeFileSync(playbook, JSON.stringify([{ hosts: 'w1', become: true, gather_facts: false, tasks: TASKS }]))
  const { child, ended } = startNodemend(['run', playbook, '-i', inventory, '--json'])
  await until(() => on('w1', 'pgrep -fx "sleep 600"'))
  t.same((await showDoctor(t, '--only', 'left-behind')).findings, [], 'a run that lives is no problem')

  child.kill('SIGKILL')
  const [{ run }] = (await ended).events
  const { status, findings } = await showDoctor(t, '--only', 'left-behind')
  t.equal(status, 2)
  const said = findings.map(({ message }) => message).join('\n')
  for (const what of [/left the Node w1 cordoned/, /the cluster's lock/, /temporary changes/, /the host's lock/])
    t.match(said, what)
  t.same([...new Set(findings.map(({ fix }) => fix))], [`nodemend abort ${run}`])

  t.has(await nodemend(['abort', run]), { status: 0 })
  t.same((await showDoctor(t, '--only', 'left-behind')).findings, [], 'abort clears all of it')
  t.has(await tryOn('w1', 'pgrep -fx "sleep 600"'), { status: 1 })
}
