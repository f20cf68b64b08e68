import type { ChangeReport } from './change.ts'
import type { Dict } from './data.ts'
import type { ErrorData } from './errors.ts'

/** The agent is started as `RUNTIME agent.cjs NONCE STATE_FOLDER [ROOT]`, and prints this before its first frame. */
export function readyMarker(nonce: string): string {
  return `\nnodemend-ready ${nonce}\n`
}

/** What a task registers. `changed`, `failed`, `skipped`, `msg` and `ansible_facts` mean what they do in Ansible. */
export type TaskResult = Dict

export interface RunHeader {
  id: string
  playbook: string
  /** user@machine, for whoever finds the lock taken. */
  operator: string
  /** Tells a reconnection from a second connection of the same run, as when two inventory names are one machine. */
  channel: string
}

/** One call of a module: a task, an item or an attempt. */
export interface Step {
  /** The same when the step is asked for again, after a lost connection or a resume. */
  key: string
  name: string
  /** Its place in the controller's order. The hosts of one task share it. */
  order: number
  /** The block whose end undoes the step's temporary changes. */
  block: string
  /** Handlers that are owed once it changes something. */
  notify?: string[]
  /** The task says `changed_when: false`, so its commands leave nothing to undo. */
  harmless?: boolean
  /** What a rollback must not show either: its diffs (`diff: false`), or its command lines too (`no_log`). */
  conceal?: 'diff' | 'all'
  /** Plan afresh, even if the journal holds a result. */
  again?: boolean
  /** The operator's word on a command whose outcome was never recorded. */
  inDoubt?: 'retry' | 'done'
}

export interface TaskRequest {
  run: RunHeader
  step: Step
  module: string
  args: Dict
  /** `check` applies file changes to an overlay; `peek` really applies, but takes no lock and keeps no journal. */
  mode: 'apply' | 'check' | 'peek'
  /** Checks with the same name share an overlay. */
  overlay?: string
  /** The user that the task reads, writes and runs as. Absent means the login user. */
  user?: string
  /** Where commands and relative paths start, if not in the login user's home. */
  cwd?: string
  environment?: Record<string, string>
  diff?: boolean
  /** Send command output as it comes. */
  stream?: boolean
  /** Seconds. */
  timeout?: number
}

export interface TaskReply {
  result: TaskResult
  /** Applied, or in check mode planned. On a failure, those applied before it. */
  changes: ChangeReport[]
  error?: ErrorData
  /** What could not be previewed, and why. */
  unknown?: string
  warnings?: string[]
  /** What the task could not verify. */
  unverified?: string[]
  /** Handlers that an earlier, broken-off run of this playbook still owes. Sent once, when the lock is taken. */
  owed?: string[]
}

export interface HostInfo {
  controlPlane: boolean
  live: boolean
}

/** What a host would do to roll a run back. */
export interface UndoPlan {
  /** It runs an API server or an etcd member, so no other such host is touched until it has settled. */
  controlPlane: boolean
  /** Whether the host has a journal of the run. */
  found: boolean
  steps: { key: string; name: string; order: number; changes: ChangeReport[] }[]
  /** Restarts to replay after the restore. */
  replays: ChangeReport[]
  refusals: ErrorData[]
}

export interface UndoRequest {
  /** The rollback's own run. */
  run: RunHeader
  target: string
  /** Steps that the controller judged unchanged, whose commands therefore need no inverse. */
  unchanged: string[]
  diff?: boolean
}

// Type aliases, since an interface does not satisfy the Methods index signature.
export type AgentMethods = {
  ping: [params: null, result: null]
  info: [params: null, result: HostInfo]
  task: [params: TaskRequest, result: TaskReply]
  /** Undoes the temporary changes of a block. */
  release: [params: { run: RunHeader; block: string }, result: ChangeReport[]]
  /** These handlers are no longer owed. */
  paid: [params: { run: RunHeader; handlers: string[] }, result: null]
  /** Undoes all temporary changes, frees the lock and, unless the run broke off, lets retention drop it. */
  finish: [params: { run: RunHeader; brokenOff?: boolean }, result: ChangeReport[]]
  'undo-plan': [params: UndoRequest & { lock: boolean }, result: UndoPlan]
  'undo-step': [params: UndoRequest & { keys: string[] }, result: ChangeReport[]]
  /** Replays restarts if `replay` is set, and waits for what the restore set off. */
  'undo-settle': [params: UndoRequest & { replay: boolean }, result: ChangeReport[]]
}

export type ControllerMethods = {
  /** A piece of a file that the controller offered, in base64. An empty piece ends it. */
  body: [params: { sha256: string; offset: number }, result: string]
}

/** What the agent says while a request is in hand. */
export type Notice = { type: 'waiting'; text: string } | { type: 'output'; stream: 'stdout' | 'stderr'; text: string }

/** A controller's file as a module argument. The bytes travel only if the module asks for them. */
export interface Body {
  sha256: string
  size: number
}
