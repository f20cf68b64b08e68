import type { Dict } from '#lib/data.ts'
import { NodemendError } from '#lib/errors.ts'
import type { ChangeReport } from '#protocol/change.ts'
import type { TaskRequest, TaskResult } from '#protocol/messages.ts'
import type { AgentClient } from '../../agents/client.ts'
import type { ConnectionPool } from '../../agents/pool.ts'
import type { Sent } from '../../agents/previews.ts'
import type { Inventory } from '../../inventory/index.ts'
import type { Emit, Leftover, Recap, Summary } from '../../model/events.ts'
import type { RunSettings, UserIO } from '../../model/options.ts'
import type { Include, Play, Playbook, Role, Task } from '../../playbook/model.ts'
import type { BatchLog } from '../../store/batch-log.ts'
import type { Checkpoint } from '../../store/checkpoint.ts'
import type { Layer, Scope } from '../../template/index.ts'
import type { Facts, HostFacts } from './facts.ts'
import type { HeldLock } from './held-lock.ts'

export type Handler = Task | Include

/** What every command that works on hosts is given. */
export interface RunInput {
  inventory: Inventory
  settings: RunSettings
  io: UserIO
}

/** What a pass over a playbook starts with. */
export interface RunSetup extends RunInput {
  id: string
  playbook: Playbook
  emit: Emit
  pool: ConnectionPool
  checkpoint: Checkpoint
  /** Nothing may change, whatever `check_mode` says. The name is that of the agents' overlay. */
  preview?: string
  /** In a drift check and in `preview_tasks`, the loss of some hosts does not halt the others. */
  keepsGoing?: boolean
  isDriftCheck?: boolean
  /** Hosts for which some task uses `become`. */
  elevated: Set<string>
  onChange: () => void
}

/** One pass over a playbook. A preview is a second pass, with the same connections and its own state. */
export interface Run extends RunSetup {
  /** In milliseconds since 1970. A resume has the first start. */
  started: number
  batches: BatchLog
  hosts: Map<string, HostState>
  facts: Facts
  /** The variables of each `vars_prompt` that has been asked. */
  answers: Map<Play, Layer[]>
  /** The results of the `poll: 0` tasks that left nothing running, by their job ids. */
  jobs: Map<string, TaskResult>
  /** Connections over which something may have been changed, and the host to name for each. */
  used: Map<AgentClient, string>
  /** Handlers that an earlier run notified and never ran, and where that is on record. */
  inheritedHandlers: Map<string, AgentClient>
  /** The steps since the last change on any host. */
  quietSteps: { host: string; key: string }[]
  unverified: Summary['unverified']
  /** Each under a key of its own. One with a `client` is cleared if the run can be closed over that. */
  left: Map<unknown, Leftover & { client?: AgentClient }>
  /** The control planes that cluster modules can run on, and how often in a row each has failed to reach its API. */
  controlPlanes: { failureCount: Map<string, number>; probed: Set<string> }
  lock: HeldLock
  /** The task that --start-at-task is still looking for. */
  startAt: string | undefined
  order: number
  confirmed: boolean
  /** Ends the run at once. No `rescue` or `ignore_errors` gets past it. */
  fatal?: NodemendError
}

export interface HostState extends HostFacts {
  name: string
  failed: boolean
  unreachable: boolean
  /** Absent until a task has a result for it. */
  recap?: Recap
  /** Variables that the run has made, each at its own precedence. */
  included: Dict
  set: Dict
  /** How often each place in the playbook has been reached, which makes step keys unique. */
  visits: Map<string, number>
  /** In a preview, one of its tasks would have changed something, or might have. */
  hasPreviewedChange?: boolean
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
  /** Those of any include, once for each time. */
  includedRoles: Role[]
  varsFiles: Map<string, Layer[]>
  notified: Map<HostState, Set<Handler>>
  /** Where a host's notifications are on record until its handlers have run. */
  pendingHandlers: Map<HostState, Map<AgentClient, Set<string>>>
  /** `Block.once` values that a host has been through. */
  rolesDone: Map<HostState, Set<string>>
  /** Hosts that `meta` has taken out of the play. */
  ended: Set<HostState>
  /** Hosts that `meta` lets back in from the next play on. */
  errorsCleared: Set<HostState>
  endPlay: boolean
  /** any_errors_fatal or max_fail_percentage has struck. */
  halted: boolean
  /** Set if each host goes through the play by itself. It starts a host's turn at a task once there is room for it. */
  whenFree?: (task: Task, throttle: number, turn: () => Promise<void>) => Promise<void>
}

/** What holds for the tasks at one depth of blocks and includes. */
export interface BlockContext {
  run: Run
  batch: Batch
  /** A failure here goes to a `rescue`. */
  rescuable: boolean
  /** The loop variables of the enclosing includes. */
  vars: Dict[]
  /** For each host, what ends with the innermost block. */
  cleanupOf: (host: HostState) => BlockCleanup
  /** The `Block.once` values of the enclosing roles. */
  roles: string[]
  /** The innermost role, and the hosts for which `meta` has ended it. */
  inRole?: { role: Role; ended: Set<HostState> }
  inHandler?: boolean
  /** For each enclosing block that has a `rescue`, the tries at its tasks. */
  tries?: Try[][]
  /** In a `rescue`, those of its block. */
  rescued?: Try[]
  /** What a host meets next if nothing changes or fails, as far as that is known. */
  coming?: (host: HostState) => Iterable<{ node: Task | Include; block: BlockContext }>
}

/** A try at a task, which `put_back` may have to undo. */
export interface Try {
  key: string
  host: HostState
  /** The host that did the work. */
  on: string | undefined
}

/** What a host has to undo when a block ends. */
export interface BlockCleanup {
  id: string
  /** Where temporary changes may be in place, and those that are known to be. */
  clients: Map<AgentClient, ChangeReport[]>
  cleanUps: (() => Promise<void>)[]
}

export function hostState(run: Run, name: string): HostState {
  let host = run.hosts.get(name)
  if (!host) {
    const { gathered, hasFacts } = run.facts.atStart(name)
    host = {
      name,
      failed: false,
      unreachable: false,
      gathered: { ...gathered },
      hasFacts,
      included: {},
      set: {},
      visits: new Map(),
    }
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

export function isActive(host: HostState): boolean {
  return !host.failed && !host.unreachable
}

export function isStopping({ fatal, io }: Run): boolean {
  return fatal !== undefined || io.interrupt.aborted
}

/** A name for this host's arrival at a place, the same each time that the playbook takes the same course. */
export function visit(host: Pick<HostState, 'name' | 'visits'>, { file, line, column }: Task['place']): string {
  const place = `${file.slice(file.lastIndexOf('/') + 1)}:${line}:${column}`
  const visits = (host.visits.get(place) ?? 0) + 1
  host.visits.set(place, visits)
  return `${host.name} ${place}#${visits}`
}

/** Later than every order before it, also those of the run's earlier attempts. A rollback sorts steps into batches by it. */
export function nextOrder(run: Run): number {
  return (run.order = Math.max(run.order + 1, Date.now()))
}

/** A host's turn at a task. */
export interface Turn {
  block: BlockContext
  task: Task
  name: string
  order: number
  host: HostState
  /** Who else gets the result, under `run_once`. */
  otherHosts: HostState[]
  /** In a loop, the items after this one. */
  laterItems?: () => Iterable<Item>
}

/** One round of a task's loop, or the whole of a task without one. */
export interface Item {
  scope: Scope
  key: string
}

/** A task on one host, for one item of its loop. */
export interface HostTask extends Turn {
  run: Run
  scope: Scope
  delegate: string | undefined
  mode: TaskRequest['mode']
  hidden: boolean
  notify: string[]
  async?: Async
  /** Gives the steps that are likely to follow over the same connection. */
  foresee?: (client: AgentClient, most: number) => Promise<Sent[]>
}

/** A task's `async` and `poll`, in seconds. */
export interface Async {
  seconds: number
  poll: number
}

/** Whether this is the task that a play's `gather_facts` stands for. */
export function isGathering(task: Task, { sections }: Play): boolean {
  return Boolean(task.spec.gathersFacts) && sections[0]!.includes(task)
}
