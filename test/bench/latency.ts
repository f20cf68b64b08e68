import { spawn } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { fileURLToPath } from 'node:url'
import { inLab, knownHosts } from '../lab/lab.ts'
import { fleetOf, runUnchanged, TASKS, type Fleet } from './fleet.ts'
import { describe, medians, PLAYBOOK, scratch, type Row } from './measure.ts'

const LATENCY_MS = 50
const RELAY = fileURLToPath(new URL('relay.ts', import.meta.url))

/** The cost of further tasks is what the whole playbook takes beyond a playbook of one task. */
export async function latency(direct: Fleet): Promise<Row[]> {
  const addresses = direct.hosts.map(({ address }) => address)
  const argv = [...inLab.slice(1), process.execPath, '--import=tsx', RELAY, String(LATENCY_MS), ...addresses]
  const relay = spawn(inLab[0], argv, { stdio: ['pipe', 'pipe', 'inherit'] })
  const lines = createInterface(relay.stdout)[Symbol.asyncIterator]()
  const hear = async (): Promise<number[]> => JSON.parse((await lines.next()).value)
  try {
    const ports = await hear()
    const fleet = fleetOf(direct.hosts, (index) => {
      const options = `-o UserKnownHostsFile=${knownHosts} -o HostKeyAlias=${addresses[index]}`
      return `ansible_ssh_host=127.0.0.1 ansible_port=${ports[index]} ansible_ssh_common_args='${options}'`
    })
    const oneTask = join(scratch, 'one-task.yml')
    writeFileSync(oneTask, '- { hosts: all, gather_facts: false, tasks: [stat: { path: / }] }\n')
    const trips = new Map<number, number>()
    const counted = (playbook: string, tasks: number) => async () => {
      const run = await runUnchanged(fleet, playbook, tasks)
      relay.stdin.write('\n')
      const counts = await hear()
      if (counts.length !== addresses.length) throw new Error(`There were ${counts.length} connections.`)
      trips.set(tasks, Math.max(trips.get(tasks) ?? 0, ...counts))
      return run
    }
    const [short, whole] = await medians(3, counted(oneTask, 1), counted(PLAYBOOK, TASKS))
    const further = trips.get(TASKS)! - trips.get(1)!
    return [
      { what: `1 task at ${LATENCY_MS} ms`, measured: `${trips.get(1)} round trips, ${describe(short)}` },
      { what: `${TASKS} tasks at ${LATENCY_MS} ms`, measured: `${trips.get(TASKS)} round trips, ${describe(whole)}` },
      {
        what: 'round trips of each further task',
        measured: `${further} for ${TASKS - 1} tasks`,
        goal: 'at most 1',
        met: further <= TASKS - 1,
      },
    ]
  } finally {
    relay.stdin.end()
  }
}
