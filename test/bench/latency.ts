import { inLab, knownHosts } from '../lab/lab.ts'
import { current, released, type Build } from './builds.ts'
import { fleetOf, runUnchanged, TASKS, type Fleet } from './fleet.ts'
import { startHelper } from './helper.ts'
import { atLeast, atMost, describe, medians, ONE_TASK, PLAYBOOK, type Row } from './measure.ts'

const LATENCY_MS = 100
/** Its task, and closing the run. */
const TRIPS_OF_ONE_TASK = 2

/** What it takes to log in and start the agent is told from a playbook of one task. */
export async function latency(direct: Fleet): Promise<Row[]> {
  const addresses = direct.hosts.map(({ address }) => address)
  const relay = await startHelper('relay.ts', [String(LATENCY_MS), ...addresses.map((host) => `${host}:22`)], inLab)
  try {
    const fleet = fleetOf(direct.hosts, (index) => {
      const options = `-o UserKnownHostsFile=${knownHosts} -o HostKeyAlias=${addresses[index]}`
      return `ansible_ssh_host=127.0.0.1 ansible_port=${relay.greeting[index]} ansible_ssh_common_args='${options}'`
    })
    for (const build of [current, released()]) await runUnchanged(direct, { build })
    const trips = [0, 0, 0]
    const counted = (index: number, build: Build, playbook: string, tasks: number) => async () => {
      const run = await runUnchanged(fleet, { build, playbook, tasks })
      const counts = await relay.ask()
      if (counts.length !== addresses.length) throw new Error(`There were ${counts.length} connections.`)
      trips[index] = Math.max(trips[index], ...counts)
      return run
    }
    const runs = await medians(
      5,
      counted(0, current, ONE_TASK, 1),
      counted(1, current, PLAYBOOK, TASKS),
      counted(2, released(), PLAYBOOK, TASKS),
    )
    return [
      ...['1 task', `${TASKS} tasks`, 'the release, with the same tasks'].map((what, index) => ({
        what: `${what} at ${LATENCY_MS} ms`,
        measured: `${trips[index]} round trips, ${describe(runs[index])}`,
      })),
      atMost(`${TASKS} tasks, after the agent's start`, trips[1] - trips[0] + TRIPS_OF_ONE_TASK, 5, 'round trips'),
      atLeast(`at ${LATENCY_MS} ms, against the release`, runs[2].seconds / runs[1].seconds, 2.5, 'times faster'),
    ]
  } finally {
    relay.stop()
  }
}
