import { toErrorData } from '../../protocol/errors.ts'
import type { Emit, Outcome, RunEvent } from '../events.ts'
import type { Inventory } from '../inventory/index.ts'
import type { Playbook } from '../playbook/model.ts'
import { tagsOf } from '../playbook/tags.ts'
import { Checkpoint } from '../run/checkpoint.ts'
import { includedNodes } from '../run/includes.ts'
import { COMMANDS, HOW_TO_RUN } from '../run/not-run.ts'
import { newRun } from '../run/new-run.ts'
import { elevatedHosts } from '../run/playbook.ts'
import { runPlays } from '../run/plays.ts'
import { hostState, type Run } from '../run/state.ts'
import { compares, onlyPrints } from './coverage.ts'
import { faultIssue, keyOf, unfinishedIssue } from './issues.ts'
import { addToRecap, type Look } from './look.ts'
import type { Issue, Survey } from './model.ts'

/** These report `changed`, and touch only the inventory in memory. */
const BOOKKEEPING = ['add_host', 'group_by']

export interface Subject {
  playbook: Playbook
  inventory: Inventory
  hosts: string[]
}

/** Plans a playbook against the hosts as they are. Whatever it would change has drifted. */
export async function surveyPlaybook({ playbook, inventory, hosts }: Subject, look: Look): Promise<Survey> {
  const { settings, operator } = look
  const { issues, compared, printing, read } = issueReader(playbook.name)
  const emit: Emit = (event) => {
    read(event)
    look.emit(event)
  }
  const given = { playbook, inventory, settings, operator }
  const run = newRun({
    ...given,
    id: look.id,
    emit,
    fleet: look.fleet,
    checkpoint: new Checkpoint(undefined),
    elevated: elevatedHosts(given),
    preview: `drift ${playbook.name}`,
    keepsGoing: true,
    isDriftCheck: true,
    onChange: () => {},
  })
  for (const host of look.lost) hostState(run, host).unreachable = true
  try {
    await Promise.race([runPlays(run), look.overdue])
  } catch (error) {
    if (!operator.interrupt.aborted)
      issues.push(...hosts.map((host) => faultIssue(host, toErrorData(error), playbook.name)))
  }
  for (const { name, recap } of run.hosts.values()) if (recap) addToRecap(look, name, recap)
  // A failure that a `rescue` has taken up is part of the playbook's course.
  const standing = issues.filter((issue) => !issue.rescuable || run.hosts.get(issue.host)?.recap?.failed)
  const found = [...standing.map(({ rescuable, ...issue }) => issue), ...unfinished(run, hosts, standing, look)]
  const seen = new Set([...compared, ...look.lost, ...found.map(({ host }) => host)])
  const idle = hosts.filter((host) => !seen.has(host))
  const what = `no task of ${playbook.name} had anything to compare`
  return {
    checks: [{ name: playbook.name, hosts: [...new Set([...hosts.filter((host) => seen.has(host)), ...compared])] }],
    issues: found,
    certificates: [],
    uncompared: idle.length > 0 ? [{ what, hosts: idle }] : [],
    partial: printing.some && printing.only && settings.tags.length + settings.skipTags.length === 0,
    tags: tagsOf(playbook, includedNodes(run)),
  }
}

function issueReader(check: string) {
  const issues: (Issue & { rescuable?: boolean })[] = []
  const seen = new Map<string, number>()
  const compared = new Set<string>()
  const printing = { some: false, only: true }
  let play = ''
  let inHandler = false
  const read = (event: RunEvent) => {
    if (event.type === 'play') play = event.name
    if (event.type === 'task') inHandler = Boolean(event.handler)
    if (event.type !== 'result' && event.type !== 'item') return
    const { host, task, error } = event
    if (error?.code === 'interrupted') return
    if (compares(event)) compared.add(host)
    printing.some ||= event.module === 'debug'
    printing.only &&= onlyPrints(event)
    if (error && event.type === 'result' && (!event.ignored || event.status === 'unreachable'))
      issues.push({ ...faultIssue(host, error, check, task), rescuable: event.status === 'failed' })
    // A handler only follows from a drift that is already listed, and a loop's items have spoken for it.
    if (inHandler || (event.type === 'result' && Array.isArray(event.result.results))) return
    const title = event.type === 'item' ? `${task} (${event.label})` : task
    // Tasks go by name, which survives an edit that moves their lines. Namesakes are counted.
    const name = keyOf(host, check, play, title)
    seen.set(name, (seen.get(name) ?? 0) + 1)
    const departure = departureOf(event)
    if (departure) issues.push({ key: keyOf(name, seen.get(name), departure.kind), host, check, title, ...departure })
  }
  return { issues, compared, printing, read }
}

function departureOf(
  outcome: Outcome,
): Pick<Issue, 'kind' | 'detail' | 'hint' | 'changes' | 'paths' | 'digest'> | undefined {
  const { status, module, unknown } = outcome
  const changes = outcome.changes.filter(({ temporary }) => !temporary)
  const onlyTemporary = changes.length === 0 && outcome.changes.length > 0
  if (status === 'changed' && !onlyTemporary && !BOOKKEEPING.includes(module)) {
    // Only the host's side counts, or a template with the time in it would be news at every check.
    const digest = keyOf(changes.map(({ diff }) => diff?.before))
    const paths = changes.flatMap(({ diff }) => (diff?.label.startsWith('/') ? diff.label : []))
    return { kind: 'drift', changes, paths, digest, detail: unknown }
  }
  const doubt = unknown ?? (COMMANDS.includes(module) ? whySkipped(outcome) : undefined)
  const hint = module === 'uri' && !unknown && !outcome.result.skip_reason ? HOW_TO_RUN : undefined
  return typeof doubt === 'string' ? { kind: 'unknown', detail: doubt, hint } : undefined
}

/** For a task that was due and was not carried out, as against one whose condition is false. */
function whySkipped({ status, module, result }: Outcome): unknown {
  if (status !== 'skipped' || 'false_condition' in result) return undefined
  // A script's `msg` says that `creates` or `removes` has settled it.
  return result.skip_reason ?? (module === 'script' ? undefined : result.msg)
}

/** The hosts that did not get to the end of the playbook, for no fault of their own. */
function unfinished(run: Run, hosts: string[], issues: Issue[], { operator, lost }: Look): Issue[] {
  const explained = new Set([...lost, ...issues.filter(({ blinding }) => blinding).map(({ host }) => host)])
  const reasonFor = (host: string) => {
    if (operator.interrupt.aborted) return 'the deadline passed'
    return run.hosts.get(host)?.failed ? 'a task that runs once for all hosts failed on another' : run.fatal?.message
  }
  return hosts.flatMap((host) => {
    const reason = explained.has(host) ? undefined : reasonFor(host)
    return reason === undefined ? [] : unfinishedIssue(host, run.playbook.name, reason)
  })
}
