import { dirname } from 'node:path'
import { NodemendError } from '#lib/errors.ts'
import { loadInventory, requireHosts } from '../../inventory/index.ts'
import type { Outcome } from '../../model/events.ts'
import type { Play } from '../../playbook/model.ts'
import { mask } from '../../secrets/index.ts'
import { render, toText } from '../../template/index.ts'
import { withTopBlock } from '../executor/block-cleanup.ts'
import { flagOf, leniently, textOf } from '../executor/keywords.ts'
import { hostState, isActive, isStopping, nextOrder, type Batch, type Run } from '../executor/state.ts'
import { playScope } from '../executor/variables.ts'
import { newBatch, previewOf } from './new-run.ts'
import { despiteFailure, flushHandlers, runNodes } from './walk.ts'

export async function runPlays(run: Run): Promise<void> {
  for (const play of run.playbook.plays) if (isStopping(run) || !(await runPlay(run, play))) return
}

/** What the rest of the run would change: a second pass that replays it up to here and goes on in check mode. */
export async function previewRest(run: Run): Promise<Outcome[]> {
  // add_host and group_by of the preview must not reach the real run.
  const inventory = loadInventory(run.inventory.sources, { playbookDir: dirname(run.playbook.path) })
  const { preview, steps } = previewOf(run, 'rest of the run')
  await runPlays({ ...preview, inventory, checkpoint: run.checkpoint.fork() })
  return steps
}

export function hostsOfPlay(run: Pick<Run, 'inventory' | 'settings' | 'playbook'>, play: Play): string[] {
  const { inventory, settings } = run
  try {
    const selected = inventory.select([render(play.hosts, playScope(run, play))].flat().map(toText))
    if (settings.limit === undefined) return selected
    const allowed = new Set(requireHosts(inventory, settings.limit))
    return selected.filter((host) => allowed.has(host))
  } catch (error) {
    if (error instanceof NodemendError && error.code !== 'no-hosts') error.place ??= play.place
    throw error
  }
}

/** Whether the playbook may go on. */
async function runPlay(run: Run, play: Play): Promise<boolean> {
  const playHosts = hostsOfPlay(run, play).map((name) => hostState(run, name))
  const waiting = playHosts.filter(isActive)
  if (waiting.length === 0) run.emit({ type: 'play', name: play.name, hosts: [] })
  const sizes = batchSizes(run, play, waiting.length)
  for (let index = 0; waiting.length > 0 && !isStopping(run); index++) {
    const batch = newBatch(run, play, playHosts, waiting.splice(0, sizes[index] ?? sizes.at(-1)))
    await runBatch(batch)
    for (const host of batch.errorsCleared) host.failed = host.unreachable = false
    if (!run.keepsGoing && (batch.halted || !batch.hosts.some(isActive))) return false
    if (batch.endPlay) break
  }
  return true
}

function batchSizes(run: Run, play: Play, total: number): number[] {
  const given = play.serial === undefined ? [] : [render(play.serial, playScope(run, play)) ?? []].flat().map(toText)
  const sizes = given.map((size) => {
    const [, number, percent] = /^(-?\d+(?:\.\d+)?)(%?)$/.exec(size.trim()) ?? []
    if (number === undefined) {
      throw new NodemendError('invalid-playbook', `\`serial\` must be a count or a percentage, not ${size}`, {
        place: play.place,
      })
    }
    if (percent) return Math.max(1, Math.floor((total * Number(number)) / 100))
    return Number(number) >= 1 ? Math.floor(Number(number)) : total
  })
  return sizes.length > 0 ? sizes : [total]
}

async function runBatch(batch: Batch): Promise<void> {
  const { run, play, hosts } = batch
  const scope = playScope(run, play)
  const name = leniently(() => textOf(play.name, scope)) ?? play.name
  const names = hosts.map((host) => host.name)
  run.emit({ type: 'play', name, hosts: names })
  const index = run.playbook.plays.indexOf(play)
  run.batches.begin({ id: `${index} ${names[0]}`, play: index, name: mask(name), hosts: names, order: nextOrder(run) })
  const forced = flagOf(play.forceHandlers, scope, 'force_handlers') ?? run.settings.forceHandlers
  await withTopBlock(batch, play.place, async (block) => {
    for (const section of play.sections) {
      await runNodes(section, hosts, block)
      await (forced ? despiteFailure(hosts, () => flushHandlers(hosts, block)) : flushHandlers(hosts, block))
    }
  })
}
