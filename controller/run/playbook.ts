import { badUsage, isError, NodemendError, toErrorData, tolerating, type ErrorData } from '#lib/errors.ts'
import { didYouMean } from '#lib/suggest.ts'
import type { AgentClient } from '../agents/client.ts'
import { limitsOf, targetOf } from '../agents/pool.ts'
import { requireHosts } from '../inventory/index.ts'
import { leavesOf, type Play, type Playbook, type PlayItem } from '../playbook/model.ts'
import { namesOf } from '../playbook/names.ts'
import { strayTags, tagsOf } from '../playbook/tags.ts'
import { BatchLog } from '../store/batch-log.ts'
import { Checkpoint } from '../store/checkpoint.ts'
import { OpenRun, type RunRecord } from '../store/history.ts'
import { hasTemplate } from '../template/index.ts'
import { leftBehind } from './executor/block-cleanup.ts'
import { leniently } from './executor/keywords.ts'
import { clientForJournal } from './executor/route.ts'
import type { Run, RunInput } from './executor/state.ts'
import { hostScope } from './executor/variables.ts'
import { announceFreshRun, obstacleToFreshRun } from './fresh-run.ts'
import { rememberSecretsOf } from './masking.ts'
import { rememberSecretsAhead } from './secrets-ahead.ts'
import { RunSession } from './session.ts'
import { includedNodes } from './strategy/includes.ts'
import { newRun } from './strategy/new-run.ts'
import { hostsOfPlay, runPlays } from './strategy/plays.ts'
import { checkVariables, requireVariables } from './variable-check.ts'

interface Given extends RunInput {
  playbook: Playbook
  commandWithout?: (hosts: string[]) => string
}

/** Gives the exit status. Invalid input throws before any host is contacted. */
export function runPlaybook(
  given: Given & { command: string; describe?: (playbook: Playbook) => string | undefined },
): Promise<number> {
  const { playbook, settings, command } = given
  rememberSecretsOf(settings)
  const hosts = validate(given)
  const { name, path, digest } = playbook
  const adHoc = given.describe?.(playbook)
  return carryOut(given, OpenRun.create({ command, playbook: { name, path, digest }, adHoc, settings, hosts }))
}

export function resumeRun(record: RunRecord, given: Given): Promise<number> {
  rememberSecretsOf(given.settings)
  refuseResume(record, given)
  const hosts = validate(given)
  const stored = new OpenRun(record)
  const { name, path, digest } = given.playbook
  if (digest === record.playbook.digest) {
    const resumed = record.status === 'failed' || record.status === 'broken-off' ? record.status : record.resumed
    stored.update({ status: 'running', ended: undefined, resumed })
    return carryOut(given, stored)
  }
  const fresh = OpenRun.create({ command: 'run', playbook: { name, path, digest }, settings: given.settings, hosts })
  if (!given.settings.check) stored.update({ continuedBy: fresh.record.id })
  stored.close()
  announceFreshRun(record, fresh.record.id, given.io)
  return carryOut(given, fresh)
}

/** For each play, its hosts as far as they are known before the run. */
export function targetsOf(given: Omit<Given, 'io'>): string[][] {
  if (given.settings.limit !== undefined) requireHosts(given.inventory, given.settings.limit)
  return given.playbook.plays.map((play) => {
    try {
      return hostsOfPlay(given, play)
    } catch (error) {
      // An earlier play may yet set the variable.
      if (isError(error, 'undefined-variable') && (play.loop || play !== given.playbook.plays[0])) return []
      throw error
    }
  })
}

async function carryOut(given: Given, stored: OpenRun): Promise<number> {
  const { playbook, settings, io } = given
  const { id } = stored.record
  const checkpoint = new Checkpoint(settings.check ? undefined : id)
  if (playbook.plays.flatMap(nodesOf).some((node) => node.type === 'task' && node.spec.confirms))
    checkpoint.keepRecent()
  const batches = new BatchLog(settings.check ? undefined : id)
  const session = new RunSession(stored, settings, io)
  const started = Date.parse(stored.record.started)
  const run = newRun({ ...given, ...session.parts, started, checkpoint, batches, elevated: elevatedHosts(given) })

  let error: ErrorData | undefined
  try {
    await runPlays(run)
    if (io.interrupt.aborted && !run.fatal) throw new NodemendError('interrupted', 'the run was interrupted')
    error = run.fatal && toErrorData(run.fatal)
  } catch (thrown) {
    error = toErrorData(thrown)
    run.emit({ type: 'error', error })
  }
  // A host that was lost in the middle may have changes that the controller never heard of.
  const lostMidway = [...run.used.values()].some((host) => run.hosts.get(host)?.unreachable)
  const brokenOff = io.interrupt.aborted || error?.code === 'in-doubt' || lostMidway
  const finished = await session.finishHosts(clientsToFinish(run), brokenOff)
  expireFailedSteps(run)
  checkpoint.close()
  batches.close()

  const states = [...run.hosts.values()]
  const hosts = Object.fromEntries(states.flatMap(({ name, recap }) => (recap ? [[name, recap]] : [])))
  const unfinished = brokenOff || (stored.record.changed && states.some((host) => host.failed || host.unreachable))
  const resume = unfinished && !settings.check && stored.record.command === 'run' ? `nodemend resume ${id}` : undefined
  const strays = settings.tags.length > 0 ? strayTags(settings.tags, tagsOf(playbook, includedNodes(run))) : []
  const withoutUnreachable = commandWithoutUnreachable(run, given)
  return session.close({
    hosts,
    unverified: run.unverified,
    left: leftBehind(run, finished),
    error,
    brokenOff,
    resume,
    withoutUnreachable,
    strayTags: strays.length > 0 ? strays : undefined,
  })
}

/** Not after a host has been lost midway: the run itself may be what took it down, and would go on to the next. */
function commandWithoutUnreachable(run: Run, { commandWithout }: Given): string | undefined {
  const lost = [...run.hosts.values()].filter(({ unreachable }) => unreachable).map(({ name }) => name)
  const reached = new Set(run.used.values())
  const isAllowed = run.playbook.plays[0]!.vars.nodemend_can_leave_out_hosts === true
  const isSafe = isAllowed && lost.length < run.hosts.size && !lost.some((name) => reached.has(name))
  return isSafe && lost.length > 0 ? commandWithout?.(lost) : undefined
}

/** Gives the hosts that the run is for. */
export function validate(given: Given): string[] {
  const { playbook, settings } = given
  limitsOf(settings)
  rememberSecretsAhead(given)
  const hosts = [...new Set(targetsOf(given).flat())]
  checkVariables(given, hosts)
  requireVariables(given, hosts)
  // A play may set what the inventory's templates lack.
  for (const host of hosts) tolerating('undefined-variable', () => targetOf(host, hostScope(given, host), settings))
  const names = playbook.plays
    .flatMap(nodesOf)
    .filter(({ type }) => type !== 'block')
    .flatMap((node) => namesOf(node, node.name))
  if (settings.startAtTask !== undefined && !names.includes(settings.startAtTask) && !names.some(hasTemplate))
    throw badUsage(`No task is named \`${settings.startAtTask}\``, didYouMean(settings.startAtTask, names))
  return hosts
}

function refuseResume(record: RunRecord, given: Given): void {
  const { id, settings, playbook, rolledBackBy, rollbackOf, continuedBy, withheld } = record
  const refuse = (why: string, hint: string) => badUsage(`Run ${id} cannot be resumed: ${why}`, hint)
  if (rollbackOf) throw refuse('it is a rollback', `Run \`nodemend rollback ${rollbackOf}\` again.`)
  if (settings.check) throw refuse('it was only a check', 'Run the playbook again.')
  if (rolledBackBy) throw refuse('it has been rolled back', 'Run the playbook again.')
  if (continuedBy) throw refuse(`run ${continuedBy} has taken over`, `Run \`nodemend resume ${continuedBy}\`.`)
  const obstacle = playbook.digest === given.playbook.digest ? undefined : obstacleToFreshRun(record, given)
  if (obstacle) throw refuse(...obstacle)
  const lacking = withheld.filter((name) => !Object.hasOwn(given.settings.extraVars, name))
  if (lacking.length > 0)
    throw refuse(`${lacking.join(', ')} held a secret and was not stored`, 'Give it again with -e.')
}

/** Their agents run as root from the start, so that one agent and one journal serve the whole run. */
export function elevatedHosts(given: Given): Set<string> {
  const becomes = (play: Play) =>
    nodesOf(play).some(({ keywords }) => keywords.become !== undefined && keywords.become !== false)
  const plays = given.playbook.plays.filter((play) => given.settings.become || becomes(play))
  return new Set(plays.flatMap((play) => leniently(() => hostsOfPlay(given, play)) ?? []))
}

function nodesOf({ sections, handlers }: Play): PlayItem[] {
  return leavesOf([...sections.flat(), ...handlers])
}

/** After a resume these include hosts that only the first attempt worked on. */
function clientsToFinish(run: Run): [AgentClient, string][] {
  const seen = new Set(run.used.values())
  const earlier = [...run.checkpoint.touched.values()].filter(({ host }) => !seen.has(host))
  const clients = new Map([
    ...earlier.map((touched) => [clientForJournal(run, touched), touched.host] as const),
    ...run.used,
  ])
  return [...clients].filter(([, host]) => !run.hosts.get(host)?.unreachable)
}

/** A resume tries a failed step again, and first looks again at what led up to it. */
function expireFailedSteps({ hosts, quietSteps, checkpoint }: Run): void {
  const failed = [...hosts.values()].filter(({ afterFailure }) => afterFailure)
  const names = new Set(failed.map(({ name }) => name))
  const quiet = quietSteps.filter(({ host }) => names.has(host)).map(({ key }) => key)
  checkpoint.expire([...failed.flatMap(({ afterFailure }) => afterFailure!), ...quiet])
}
