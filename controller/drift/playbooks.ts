import { toErrorData } from '../../protocol/errors.ts'
import type { Emit, Outcome, RunEvent } from '../events.ts'
import type { Inventory } from '../inventory/index.ts'
import type { Playbook } from '../playbook/model.ts'
import { Checkpoint } from '../run/checkpoint.ts'
import { newRun } from '../run/new-run.ts'
import { elevatedHosts } from '../run/playbook.ts'
import { runPlays } from '../run/plays.ts'
import { hostState, type Run } from '../run/state.ts'
import { faultIssue, keyOf, unfinishedIssue } from './issues.ts'
import { addToRecap, type Look } from './look.ts'
import type { Issue, Survey } from './model.ts'

/** These report `changed`, and touch only the inventory in memory. */
const BOOKKEEPING = ['add_host', 'group_by']
/** What these would do cannot be told without doing it. */
const OPAQUE = ['command', 'shell', 'script', 'raw', 'uri']

export interface Subject {
  playbook: Playbook
  inventory: Inventory
  hosts: string[]
}

/** Plans a playbook against the hosts as they are. Whatever it would change has drifted. */
export async function surveyPlaybook({ playbook, inventory, hosts }: Subject, look: Look): Promise<Survey> {
  const { settings, operator } = look
  const { issues, read } = issueReader(playbook.name)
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
  return {
    checks: [{ name: playbook.name, hosts }],
    issues: [...standing.map(({ rescuable, ...issue }) => issue), ...unfinished(run, hosts, standing, look)],
    certificates: [],
  }
}

function issueReader(check: string) {
  const issues: (Issue & { rescuable?: boolean })[] = []
  const seen = new Map<string, number>()
  let play = ''
  let inHandler = false
  const read = (event: RunEvent) => {
    if (event.type === 'play') play = event.name
    if (event.type === 'task') inHandler = Boolean(event.handler)
    if (event.type !== 'result' && event.type !== 'item') return
    const { host, task, error } = event
    if (error?.code === 'interrupted') return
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
  return { issues, read }
}

function departureOf(outcome: Outcome): Pick<Issue, 'kind' | 'detail' | 'changes' | 'digest'> | undefined {
  const { status, module, unknown } = outcome
  const changes = outcome.changes.filter(({ temporary }) => !temporary)
  const onlyTemporary = changes.length === 0 && outcome.changes.length > 0
  if (status === 'changed' && !onlyTemporary && !BOOKKEEPING.includes(module)) {
    // Only the host's side counts, or a template with the time in it would be news at every check.
    const digest = keyOf(changes.map(({ diff }) => diff?.before))
    return { kind: 'drift', changes, digest, detail: unknown }
  }
  const doubt = unknown ?? (OPAQUE.includes(module) ? whySkipped(outcome) : undefined)
  return typeof doubt === 'string' ? { kind: 'unknown', detail: doubt } : undefined
}

/** For a task that was due and was not carried out, as against one whose condition is false. */
function whySkipped({ status, result }: Outcome): unknown {
  return status === 'skipped' && !('false_condition' in result) ? (result.skip_reason ?? result.msg) : undefined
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
