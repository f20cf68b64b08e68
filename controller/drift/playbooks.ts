import { toErrorData } from '#lib/errors.ts'
import type { Inventory } from '../inventory/index.ts'
import { keyOf, type DriftScan, type Issue } from '../model/drift.ts'
import type { Emit, Outcome, RunEvent } from '../model/events.ts'
import type { Playbook } from '../playbook/model.ts'
import { traitsOf } from '../playbook/modules.ts'
import { tagsOf } from '../playbook/tags.ts'
import { HOW_TO_RUN } from '../run/executor/not-run.ts'
import { hostState, type Run } from '../run/executor/state.ts'
import { elevatedHosts } from '../run/playbook.ts'
import { includedNodes } from '../run/strategy/includes.ts'
import { newRun } from '../run/strategy/new-run.ts'
import { runPlays } from '../run/strategy/plays.ts'
import { Checkpoint } from '../store/checkpoint.ts'
import { addToRecap, type DriftContext } from './context.ts'
import { compares, onlyPrints } from './coverage.ts'
import { faultIssue, unfinishedIssue } from './issues.ts'

export interface Subject {
  playbook: Playbook
  inventory: Inventory
  hosts: string[]
}

/** Plans a playbook against the hosts as they are. Whatever it would change has drifted. */
export async function scanPlaybook({ playbook, inventory, hosts }: Subject, context: DriftContext): Promise<DriftScan> {
  const { settings, io } = context
  const { issues, compared, printing, read } = issueReader(playbook.name)
  const emit: Emit = (event) => {
    read(event)
    io.emit(event)
  }
  const given = { playbook, inventory, settings, io }
  const run = newRun({
    ...given,
    id: context.id,
    emit,
    pool: context.pool,
    checkpoint: new Checkpoint(undefined),
    elevated: elevatedHosts(given),
    preview: `drift ${playbook.name}`,
    keepsGoing: true,
    isDriftCheck: true,
    onChange: () => {},
  })
  for (const host of context.lost) hostState(run, host).unreachable = true
  try {
    await Promise.race([runPlays(run), context.overdue])
  } catch (error) {
    if (!io.interrupt.aborted) issues.push(...hosts.map((host) => faultIssue(host, toErrorData(error), playbook.name)))
  }
  for (const { name, recap } of run.hosts.values()) if (recap) addToRecap(context, name, recap)
  // A failure that a `rescue` has taken up is part of the playbook's course.
  const standing = issues.filter((issue) => !issue.rescuable || run.hosts.get(issue.host)?.recap?.failed)
  const found = [...standing.map(({ rescuable, ...issue }) => issue), ...unfinished(run, hosts, standing, context)]
  const seen = new Set([...compared, ...context.lost, ...found.map(({ host }) => host)])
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
    printing.some ||= traitsOf(event.module).drift === 'prints'
    printing.only &&= onlyPrints(event)
    if (error && event.type === 'result' && (!event.ignored || event.status === 'unreachable'))
      issues.push({ ...faultIssue(host, error, check, task), rescuable: event.status === 'failed' })
    // A handler only follows from a drift that is already listed, and a loop's items have spoken for it.
    if (inHandler || (event.type === 'result' && Array.isArray(event.result.results))) return
    const title = event.type === 'item' ? `${task} (${event.label})` : task
    // Tasks go by name, which survives an edit that moves their lines. Namesakes are counted.
    const name = keyOf(host, check, play, title)
    seen.set(name, (seen.get(name) ?? 0) + 1)
    const difference = differenceIn(event)
    if (difference)
      issues.push({ key: keyOf(name, seen.get(name), difference.kind), host, check, title, ...difference })
  }
  return { issues, compared, printing, read }
}

function differenceIn(
  outcome: Outcome,
): Pick<Issue, 'kind' | 'detail' | 'hint' | 'changes' | 'paths' | 'digest'> | undefined {
  const { status, module, unknown } = outcome
  const { sets, runs } = traitsOf(module)
  const changes = outcome.changes.filter(({ temporary }) => !temporary)
  const onlyTemporary = changes.length === 0 && outcome.changes.length > 0
  // A change to the inventory is only in memory.
  if (status === 'changed' && !onlyTemporary && sets !== 'inventory') {
    // Only the host's side counts, or a template with the time in it would be announced at every check.
    const digest = keyOf(changes.map(({ diff }) => diff?.before))
    const paths = changes.flatMap(({ diff }) => (diff?.label.startsWith('/') ? diff.label : []))
    return { kind: 'drift', changes, paths, digest, detail: unknown }
  }
  const reason = unknown ?? (runs ? whySkipped(outcome) : undefined)
  const hint = runs === 'request' && !unknown && !outcome.result.skip_reason ? HOW_TO_RUN : undefined
  return typeof reason === 'string' ? { kind: 'unknown', detail: reason, hint } : undefined
}

/** For a task that was due and was not carried out, as against one whose condition is false. */
function whySkipped({ status, module, result }: Outcome): unknown {
  if (status !== 'skipped' || 'false_condition' in result) return undefined
  // A script's `msg` says that `creates` or `removes` has settled it.
  return result.skip_reason ?? (traitsOf(module).skipsUnlessDue ? undefined : result.msg)
}

/** The hosts that did not get to the end of the playbook, for no fault of their own. */
function unfinished(run: Run, hosts: string[], issues: Issue[], { io, lost }: DriftContext): Issue[] {
  const explained = new Set([...lost, ...issues.filter(({ blinding }) => blinding).map(({ host }) => host)])
  const reasonFor = (host: string) => {
    if (io.interrupt.aborted) return 'the deadline passed'
    return run.hosts.get(host)?.failed ? 'a task that runs once for all hosts failed on another' : run.fatal?.message
  }
  return hosts.flatMap((host) => {
    const reason = explained.has(host) ? undefined : reasonFor(host)
    return reason === undefined ? [] : unfinishedIssue(host, run.playbook.name, reason)
  })
}
