import { isError, NodemendError, toErrorData, type ErrorData } from '../../protocol/errors.ts'
import { didYouMean } from '../../protocol/suggest.ts'
import { requireHosts, type Inventory } from '../inventory/index.ts'
import { leavesOf, type Node, type Play, type Playbook } from '../playbook/model.ts'
import { strayTags, tagsOf } from '../playbook/tags.ts'
import { hasTemplate } from '../template/index.ts'
import { describeAdHoc } from './ad-hoc.ts'
import { BatchLog } from './batch-log.ts'
import { Checkpoint } from './checkpoint.ts'
import { connectionLimit, targetOf } from './fleet.ts'
import { OpenRun, type RunRecord } from './history.ts'
import { leftBehind } from './holdings.ts'
import { includedNodes } from './includes.ts'
import { leniently } from './keywords.ts'
import type { Link } from './link.ts'
import { newRun } from './new-run.ts'
import type { Operator, RunSettings } from './options.ts'
import { hostsOfPlay, runPlays } from './plays.ts'
import { rememberSecretsOf } from './masking.ts'
import { Proceedings } from './proceedings.ts'
import { linkToJournal } from './route.ts'
import { rememberSecretsAhead } from './secrets-ahead.ts'
import type { Run } from './state.ts'
import { hostScope } from './variables.ts'

interface Given {
  playbook: Playbook
  inventory: Inventory
  settings: RunSettings
  operator: Operator
  commandWithout?: (hosts: string[]) => string
}

/** Gives the exit status. Invalid input throws before any host is contacted. */
export function runPlaybook(given: Given & { command: string }): Promise<number> {
  const { playbook, settings, command } = given
  rememberSecretsOf(settings)
  const hosts = validate(given)
  const { name, path, digest } = playbook
  const adHoc = command === 'exec' ? describeAdHoc(playbook) : undefined
  return carryOut(given, OpenRun.create({ command, playbook: { name, path, digest }, adHoc, settings, hosts }))
}

export function resumeRun(record: RunRecord, given: Given): Promise<number> {
  rememberSecretsOf(given.settings)
  refuseResume(record, given)
  validate(given)
  const stored = new OpenRun(record)
  stored.update({ status: 'running', ended: undefined })
  return carryOut(given, stored)
}

/** For each play, its hosts as far as they are known before the run. */
export function targetsOf(given: Omit<Given, 'operator'>): string[][] {
  if (given.settings.limit !== undefined) requireHosts(given.inventory, given.settings.limit)
  return given.playbook.plays.map((play) => {
    try {
      return hostsOfPlay(given, play)
    } catch (error) {
      // An earlier play may yet set the variable.
      if (isError(error, 'undefined-variable') && play !== given.playbook.plays[0]) return []
      throw error
    }
  })
}

async function carryOut(given: Given, stored: OpenRun): Promise<number> {
  const { playbook, settings, operator } = given
  const { id } = stored.record
  const checkpoint = new Checkpoint(settings.check ? undefined : id)
  if (playbook.plays.flatMap(nodesOf).some((node) => node.type === 'task' && node.spec.name === 'confirm'))
    checkpoint.keepRecent()
  const batches = new BatchLog(settings.check ? undefined : id)
  const proceedings = new Proceedings(stored, settings, operator)
  const { emit, fleet, noteChange: onChange } = proceedings
  const run = newRun({
    ...given,
    id,
    started: Date.parse(stored.record.started),
    emit,
    fleet,
    checkpoint,
    batches,
    elevated: elevatedHosts(given),
    onChange,
  })

  let error: ErrorData | undefined
  try {
    await runPlays(run)
    if (operator.interrupt.aborted && !run.fatal) throw new NodemendError('interrupted', 'the run was interrupted')
    error = run.fatal && toErrorData(run.fatal)
  } catch (thrown) {
    error = toErrorData(thrown)
    emit({ type: 'error', error })
  }
  // A host that was lost in the middle may have changes that the controller never heard of.
  const lostMidway = [...run.used.values()].some((host) => run.hosts.get(host)?.unreachable)
  const brokenOff = operator.interrupt.aborted || error?.code === 'in-doubt' || lostMidway
  const finished = await proceedings.finishHosts(linksToFinish(run), brokenOff)
  spendFailures(run)
  checkpoint.close()
  batches.close()

  const states = [...run.hosts.values()]
  const hosts = Object.fromEntries(states.flatMap(({ name, recap }) => (recap ? [[name, recap]] : [])))
  const unfinished = brokenOff || (stored.record.changed && states.some((host) => host.failed || host.unreachable))
  const resume = unfinished && !settings.check && stored.record.command === 'run' ? `nodemend resume ${id}` : undefined
  const strays = settings.tags.length > 0 ? strayTags(settings.tags, tagsOf(playbook, includedNodes(run))) : []
  const withoutUnreachable = commandWithoutUnreachable(run, given)
  return proceedings.close({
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
  connectionLimit(settings)
  rememberSecretsAhead(given)
  const hosts = [...new Set(targetsOf(given).flat())]
  for (const host of hosts) {
    try {
      targetOf(host, hostScope(given, host), settings)
    } catch (error) {
      // A play may set what the inventory's templates lack.
      if (!isError(error, 'undefined-variable')) throw error
    }
  }
  const names = playbook.plays
    .flatMap(nodesOf)
    .filter(({ type }) => type !== 'block')
    .flatMap(({ name, keywords }) => [name, `${keywords.roles.at(-1)?.name} : ${name}`])
  if (settings.startAtTask !== undefined && !names.includes(settings.startAtTask) && !names.some(hasTemplate)) {
    throw new NodemendError('usage', `No task is named \`${settings.startAtTask}\``, {
      hint: didYouMean(settings.startAtTask, names),
    })
  }
  return hosts
}

function refuseResume({ id, settings, playbook, rolledBackBy, rollbackOf, withheld }: RunRecord, given: Given): void {
  const refuse = (why: string, hint: string) =>
    new NodemendError('usage', `Run ${id} cannot be resumed: ${why}`, { hint })
  if (rollbackOf) throw refuse('it is a rollback', `Run \`nodemend rollback ${rollbackOf}\` again.`)
  if (settings.check) throw refuse('it was only a check', 'Run the playbook again.')
  if (rolledBackBy) throw refuse('it has been rolled back', 'Run the playbook again.')
  if (playbook.digest !== given.playbook.digest)
    throw refuse(`${playbook.path} has been edited since`, 'Run the playbook again; what is done is not done twice.')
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

function nodesOf({ sections, handlers }: Play): Node[] {
  return leavesOf([...sections.flat(), ...handlers])
}

/** After a resume these include hosts that only the first attempt worked on. */
function linksToFinish(run: Run): [Link, string][] {
  const seen = new Set(run.used.values())
  const earlier = [...run.checkpoint.touched.values()].filter(({ host }) => !seen.has(host))
  const links = new Map([
    ...earlier.map((touched) => [linkToJournal(run, touched), touched.host] as const),
    ...run.used,
  ])
  return [...links].filter(([, host]) => !run.hosts.get(host)?.unreachable)
}

/** A resume tries a failed step again, and first looks again at what led up to it. */
function spendFailures({ hosts, quietSteps, checkpoint }: Run): void {
  const failed = [...hosts.values()].filter(({ afterFailure }) => afterFailure)
  const names = new Set(failed.map(({ name }) => name))
  const quiet = quietSteps.filter(({ host }) => names.has(host)).map(({ key }) => key)
  checkpoint.spend([...failed.flatMap(({ afterFailure }) => afterFailure!), ...quiet])
}
