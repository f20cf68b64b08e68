// change-node-ip on clusters whose nodes have all lost their addresses.
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { movedInventory, moveHosts } from '../cluster/moving.ts'
import { ensureLab, inLab, spoilLab } from '../lab/lab.ts'
import { current, released, type Build } from './builds.ts'
import { atLeast, atMost, describe, measure, medians, ONE_TASK, scratch, type Row } from './measure.ts'

const MOVES = 3
const MOVED = ['-e', 'nodemend_moved_hosts=true']

const run = (build: Build, playbook: string, inventory: string, ...flags: string[]) =>
  measure([...inLab, ...build.run(playbook, inventory, ...flags)], { env: build.env })

/** The hosts have the agent already, so that the time is that of the preview. */
export async function dead(): Promise<Row[]> {
  released()
  await moveAll('ha')
  const preview = (build: Build) => () => run(build, 'change-node-ip', movedInventory, '--check')
  for (const build of [current, released()]) await run(build, ONE_TASK, movedInventory, '--check', ...MOVED)
  // Once only: after a minute the API servers restart and forbid everything, on which the release fails.
  const theirs = await preview(released())()
  const [ours] = await medians(3, preview(current))
  return [
    { what: 'change-node-ip --check on a dead ha: the release', measured: describe(theirs) },
    atMost('the same now', ours.seconds, 5, 's'),
  ]
}

/** Each run has a new cluster, whose hosts have no agent. */
export async function moved(): Promise<Row[]> {
  const repair = (build: Build) => async () => {
    await moveAll('single')
    return run(build, 'change-node-ip', movedInventory, '--yes')
  }
  const [ours, theirs] = await medians(MOVES, repair(current), repair(released()))
  return [
    { what: 'change-node-ip on a moved single: the release', measured: describe(theirs) },
    { what: 'nodemend beside it', measured: describe(ours) },
    atLeast('the repair, against the release', theirs.seconds / ours.seconds, 1.5, 'times faster'),
  ]
}

async function moveAll(kind: 'single' | 'ha'): Promise<void> {
  const hosts = Object.entries(await ensureLab(kind, { fresh: true }))
  spoilLab()
  // The new hosts have the names of the last ones, and other keys.
  rmSync(join(scratch, '.local/state/nodemend/host-keys'), { recursive: true, force: true })
  await moveHosts(Object.fromEntries(hosts.map(([host, address]) => [host, address.replace(/\d+$/, '1$&')])))
}
