import { dirname } from 'node:path'
import { sha256 } from '#lib/data.ts'
import { isError, NodemendError } from '#lib/errors.ts'
import { warnOfFile } from '../../files/warnings.ts'
import { loadInventory, requireHosts } from '../../inventory/index.ts'
import type { Outcome } from '../../model/events.ts'
import { isBundled } from '../../playbook/bundled.ts'
import { at, invalid } from '../../playbook/fields.ts'
import { leavesOf, ORDERS, STRATEGIES, type Play, type PlayItem } from '../../playbook/model.ts'
import { mask } from '../../secrets/index.ts'
import { render, toText } from '../../template/index.ts'
import { withTopBlock } from '../executor/block-cleanup.ts'
import { flagOf, leniently, textOf } from '../executor/keywords.ts'
import { isPreview } from '../executor/not-run.ts'
import { playDefaultsOf } from '../executor/play-defaults.ts'
import { hostState, isActive, isStopping, nextOrder, type Batch, type HostState, type Run } from '../executor/state.ts'
import { playScope } from '../executor/variables.ts'
import { followedBy } from './coming.ts'
import { playsInTurn } from './play-loops.ts'
import { runFreely } from './free.ts'
import { newBatch, previewOf } from './new-run.ts'
import { askPrompts } from './prompts.ts'
import { despiteFailure, flushHandlers, runNodes } from './walk.ts'

/** `answered` is where the answers to prompts are recorded. */
export async function runPlays(run: Run, answered = run.checkpoint): Promise<void> {
  try {
    for (const play of playsInTurn(run)) {
      if (isStopping(run)) return
      await askPrompts(run, play.round?.of ?? play, answered)
      if (!(await runPlay(run, play))) return
    }
  } finally {
    if (!isPreview(run)) run.facts.save()
  }
}

/** What the rest of the run would change: a second pass that replays it up to here and goes on in check mode. */
export async function previewRest(run: Run): Promise<Outcome[]> {
  // add_host and group_by of the preview must not reach the real run.
  const inventory = loadInventory(run.inventory.sources, { playbookDir: dirname(run.playbook.path) })
  const { preview, steps } = previewOf(run, 'rest of the run')
  await runPlays({ ...preview, inventory, checkpoint: run.checkpoint.fork() }, run.checkpoint)
  return steps
}

export function hostsOfPlay(
  run: Pick<Run, 'inventory' | 'settings' | 'playbook'> & Partial<Pick<Run, 'answers'>>,
  play: Play,
): string[] {
  const { inventory, settings } = run
  try {
    const selected = inventory.select([render(play.hosts, playScope(run, play))].flat().map(toText))
    if (settings.limit === undefined) return selected
    const allowed = new Set(requireHosts(inventory, settings.limit))
    return selected.filter((host) => allowed.has(host))
  } catch (error) {
    // Before the run, its prompts have no answers yet.
    if (isError(error, 'undefined-variable') && play.prompts.length > 0 && !run.answers) return []
    if (error instanceof NodemendError && error.code !== 'no-hosts') error.place ??= play.place
    throw error
  }
}

/** Whether the playbook may go on. */
async function runPlay(run: Run, play: Play): Promise<boolean> {
  const playHosts = hostsOfPlay(run, play).map((name) => hostState(run, name))
  const waiting = inOrder(playHosts.filter(isActive), run, play)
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

function inOrder(hosts: HostState[], run: Run, play: Play): HostState[] {
  const order = choiceOf(run, play, 'order', ORDERS) ?? 'inventory'
  // The run's id decides a shuffle, so that a resume makes the same batches.
  const keyOf = ({ name }: HostState) => (order === 'shuffle' ? sha256(`${run.id} ${play.place.line} ${name}`) : name)
  const sorted = order.endsWith('inventory') ? hosts : hosts.toSorted((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1))
  return order.startsWith('reverse') ? sorted.toReversed() : sorted
}

function strategyOf(run: Run, play: Play): string {
  const strategy = choiceOf(run, play, 'strategy', STRATEGIES) ?? playDefaultsOf(run, play).strategy ?? 'linear'
  if (strategy === 'linear') return strategy
  const needsStep = (node: PlayItem) => isBundled(node.place.file) || (node.type === 'task' && node.spec.runOnce)
  const obstacle = run.startAt === undefined ? leavesOf(play.sections.flat()).find(needsStep)?.place : play.place
  if (!obstacle) return strategy
  const what = run.startAt === undefined ? 'This task' : '--start-at-task'
  warnOfFile({
    message: `${what} needs the hosts to keep in step, so the play's strategy is linear.`,
    place: obstacle,
    hint: 'Give the play `strategy: linear`.',
  })
  return 'linear'
}

function choiceOf(run: Run, play: Play, keyword: 'order' | 'strategy', choices: string[]): string | undefined {
  if (play[keyword] === undefined) return undefined
  const choice = at(play.place, () => textOf(play[keyword], playScope(run, play)))
  if (choice === undefined || choices.includes(choice)) return choice
  throw invalid(`\`${keyword}: ${choice}\` is not supported`, play.place, `Use one of: ${choices.join(', ')}.`)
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
  const index = run.playbook.plays.indexOf(play.round?.of ?? play)
  const id = `${index}${play.round ? `.${play.round.index}` : ''} ${names[0]}`
  run.batches.begin({ id, play: index, name: mask(name), hosts: names, order: nextOrder(run) })
  const forced =
    flagOf(play.forceHandlers, scope, 'force_handlers') ??
    run.settings.forceHandlers ??
    playDefaultsOf(run, play).forceHandlers
  const strategy = strategyOf(run, play)
  await withTopBlock(batch, play.place, (block) => {
    const walk = async (together: HostState[]) => {
      for (const [index, section] of play.sections.entries()) {
        await runNodes(section, together, followedBy(block, play.sections.slice(index + 1).flat()))
        const flush = () => flushHandlers(together, block)
        await (forced ? despiteFailure(together, flush) : flush())
      }
    }
    return strategy === 'linear' ? walk(hosts) : runFreely(batch, strategy === 'host_pinned', walk)
  })
}
