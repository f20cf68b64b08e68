import type { ChangeReport } from '../../protocol/change.ts'
import type { Dict } from '../../protocol/data.ts'
import type { NodemendError } from '../../protocol/errors.ts'
import type { Emit, Leftover, Recap, Summary } from '../events.ts'
import type { Inventory } from '../inventory/index.ts'
import type { Include, Play, Playbook, Role, Task } from '../playbook/model.ts'
import type { Layer } from '../template/index.ts'
import type { BatchLog } from './batch-log.ts'
import type { Checkpoint } from './checkpoint.ts'
import type { Fleet } from './fleet.ts'
import type { HeldLock } from './held-lock.ts'
import type { Link } from './link.ts'
import type { Operator, RunSettings } from './options.ts'

export type Handler = Task | Include

/** One pass over a playbook. A preview is a second pass, with the same connections and its own state. */
export interface Run {
  id: string
  /** In milliseconds since 1970. A resume has the first start. */
  started: number
  playbook: Playbook
  inventory: Inventory
  settings: RunSettings
  operator: Operator
  emit: Emit
  fleet: Fleet
  checkpoint: Checkpoint
  batches: BatchLog
  /** Nothing may change, whatever `check_mode` says. The name is that of the agents' overlay. */
  preview?: string
  /** In a drift check and in `preview_tasks`, the loss of some hosts does not halt the others. */
  keepsGoing?: boolean
  isDriftCheck?: boolean
  hosts: Map<string, HostState>
  /** Hosts for which some task uses `become`. */
  elevated: Set<string>
  /** Connections over which something may have been changed, and the host to name for each. */
  used: Map<Link, string>
  /** Handlers that an earlier run notified and never ran, and where that is on record. */
  owed: Map<string, Link>
  /** The steps since the last change on any host. */
  quietSteps: { host: string; key: string }[]
  unverified: Summary['unverified']
  /** Each under a key of its own. One with a `link` is cleared if the run can be closed over that. */
  left: Map<unknown, Leftover & { link?: Link }>
  /** The control planes that cluster modules can run on, and how often in a row each has failed to reach its API. */
  gateways: { strikes: Map<string, number>; probed: Set<string> }
  lock: HeldLock
  /** The task that --start-at-task is still looking for. */
  startAt: string | undefined
  order: number
  confirmed: boolean
  /** Ends the run at once. No `rescue` or `ignore_errors` gets past it. */
  fatal?: NodemendError
  onChange: () => void
}

export interface HostState {
  name: string
  failed: boolean
  unreachable: boolean
  /** Absent until a task has a result for it. */
  recap?: Recap
  /** Variables that the run has made, each at its own precedence. */
  gathered: Dict
  included: Dict
  set: Dict
  /** How often each place in the playbook has been reached, which makes step keys unique. */
  visits: Map<string, number>
  /** When its files were last put back, in milliseconds since 1970. */
  restored?: number
  /** The failed steps of a failure that nothing has rescued yet, and the steps since. */
  afterFailure?: string[]
}

/** A play's work on one `serial` batch. */
export interface Batch {
  run: Run
  play: Play
  playHosts: HostState[]
  hosts: HostState[]
  handlers: Handler[]
  /** Roles that a `public` include has brought in. */
  exported: Role[]
  varsFiles: Map<string, Layer[]>
  notified: Map<HostState, Set<Handler>>
  /** Where a host's notifications are on record until its handlers have run. */
  debts: Map<HostState, Map<Link, Set<string>>>
  /** `Block.once` values that a host has been through. */
  rolesDone: Map<HostState, Set<string>>
  /** Hosts that `meta` has taken out of the play. */
  ended: Set<HostState>
  /** Hosts that `meta` lets back in from the next play on. */
  forgiven: Set<HostState>
  endPlay: boolean
  /** any_errors_fatal or max_fail_percentage has struck. */
  halted: boolean
}

/** What holds for the tasks at one depth of blocks and includes. */
export interface Frame {
  batch: Batch
  /** A failure here goes to a `rescue`. */
  rescuable: boolean
  /** The loop variables of the enclosing includes. */
  vars: Dict[]
  /** For each host, what ends with the innermost block. */
  holdings: (host: HostState) => Holding
  /** The `Block.once` values of the enclosing roles. */
  roles: string[]
  inHandler?: boolean
  /** For each enclosing block that has a `rescue`, the tries at its tasks. */
  tries?: Try[][]
  /** In a `rescue`, those of its block. */
  rescued?: Try[]
}

/** A try at a task, which `put_back` may have to undo. */
export interface Try {
  key: string
  host: HostState
  /** The host that did the work. */
  on: string | undefined
}

export interface Holding {
  id: string
  /** Where temporary changes may be in place, and those that are known to be. */
  links: Map<Link, ChangeReport[]>
  cleanUps: (() => Promise<void>)[]
}

export function hostState(run: Run, name: string): HostState {
  let host = run.hosts.get(name)
  if (!host) {
    host = { name, failed: false, unreachable: false, gathered: {}, included: {}, set: {}, visits: new Map() }
    run.hosts.set(name, host)
  }
  return host
}

export function emptyRecap(): Recap {
  return { ok: 0, changed: 0, failed: 0, unreachable: 0, skipped: 0, rescued: 0, ignored: 0 }
}

export function count(host: HostState, ...columns: (keyof Recap | false)[]): void {
  host.recap ??= emptyRecap()
  for (const column of columns) if (column) host.recap[column]++
}

export function isWell(host: HostState): boolean {
  return !host.failed && !host.unreachable
}

export function isStopping({ fatal, operator }: Run): boolean {
  return fatal !== undefined || operator.interrupt.aborted
}

/** A name for this host's arrival at a place, the same each time that the playbook takes the same course. */
export function visit(host: HostState, { file, line, column }: Task['place']): string {
  const place = `${file.slice(file.lastIndexOf('/') + 1)}:${line}:${column}`
  const visits = (host.visits.get(place) ?? 0) + 1
  host.visits.set(place, visits)
  return `${host.name} ${place}#${visits}`
}

/** Later than every order before it, also those of the run's earlier attempts. A rollback sorts steps into batches by it. */
export function nextOrder(run: Run): number {
  return (run.order = Math.max(run.order + 1, Date.now()))
}
