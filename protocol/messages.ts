import type { Dict } from '#lib/data.ts'
import type { ErrorData } from '#lib/errors.ts'
import type { ChangeReport } from './change.ts'

/** The agent is started as `RUNTIME agent.cjs NONCE STATE_FOLDER [ROOT]`, and prints this before its first frame. */
export function readyMarker(nonce: string): string {
  return `\nnodemend-ready ${nonce}\n`
}

/** An environment variable that may hold the agent's first request: a frame in base64, whose id is this name too. */
export const FIRST_REQUEST = 'NODEMEND_FIRST'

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
  /** Handlers that are pending once it changes something. */
  notify?: string[]
  /** The task says `changed_when: false`, so its commands leave nothing to undo. */
  neverChanged?: boolean
  /** What a rollback must not show either: its diffs (`diff: false`), or its command lines too (`no_log`). */
  redact?: 'diff' | 'all'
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
  /** `check` applies file changes to an overlay; `unjournaled` really applies, but takes no lock and keeps no journal. */
  mode: 'apply' | 'check' | 'unjournaled'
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
  /** It keeps or frees the cluster's lock, which goes on after the run was told to stop. */
  despiteStop?: boolean
  /** It writes no file and waits for no other task, so the cluster's lock does not run out behind a slow planner. */
  unqueued?: boolean
  /** Its command is only started, and goes on by itself. */
  job?: Job
  /** The steps that are likely to follow. Unless this one changes the host or fails, the agent plans them too. */
  ahead?: TaskRequest[]
  /** The key of the last step that was previewed ahead and then used. The overlay goes on from there. */
  adopt?: string
}

export interface Job {
  id: string
  /** Where its files go. */
  folder: string
  /** After these it is killed. */
  seconds: number
}

export interface TaskReply<Result = {}> {
  /** A step that failed or was skipped gives only a part of it. */
  result: Partial<Result> & TaskResult
  /** Applied, or in check mode planned. On a failure, those applied before it. */
  changes: ChangeReport[]
  error?: ErrorData
  /** What could not be previewed, and why. */
  unknown?: string
  warnings?: string[]
  /** What the task could not verify. */
  unverified?: string[]
  /** Handlers that an earlier, broken-off run of this playbook left pending. Sent once, when the lock is taken. */
  pendingHandlers?: string[]
  /** The replies to the first so many of the request's `ahead`. */
  ahead?: TaskReply[]
}

export interface HostInfo {
  controlPlane: boolean
  live: boolean
}

/** What a host would do to roll a run back. */
export interface UndoPlan {
  /** It runs an API server or an etcd member, so no other such host is touched until it has settled. */
  controlPlane: boolean
  /** The steps that the host's journal knows of, undone or not. */
  recorded: string[]
  steps: UndoStep[]
  /** The steps whose restarts are to be repeated after the restore. */
  replays: UndoStep[]
  refusals: ErrorData[]
}

export interface UndoStep extends Pick<Step, 'key' | 'name' | 'order'> {
  changes: ChangeReport[]
}

export interface UndoRequest {
  /** The rollback's own run. */
  run: RunHeader
  target: string
  diff?: boolean
}

export interface Settling {
  /** The steps that have been undone since the host last settled. */
  keys: string[]
  /** The steps whose restarts are due. */
  replay: string[]
  /** They will be due again, once earlier steps have been undone too. */
  again?: boolean
}

export interface PutBackRequest {
  run: RunHeader
  /** Tries at tasks, by the part of a step's key before its module. */
  tasks: string[]
  unchanged: string[]
  diff?: boolean
}

export interface AbortRequest {
  run: RunHeader
  target: string
  /** Where the target's controller is. A run that it may still drive is only looked at. */
  controller: 'gone' | 'running' | 'elsewhere'
  /** Seconds in which a command may finish before it is signalled. */
  grace: number
}

/** Cordons, locks and processes, in plain words. */
export interface AbortReply {
  cleared: string[]
  left: string[]
  /** The run is still at work there. */
  busy?: boolean
  warnings?: string[]
}

// Type aliases, since an interface does not satisfy the Methods index signature.
export type AgentMethods = {
  ping: [params: null, result: null]
  info: [params: null, result: HostInfo]
  task: [params: TaskRequest, result: TaskReply]
  /** Ends waits, retries and evictions. With `cut` it signals commands too, and names the changes that it cannot cut. */
  stop: [params: { cut: boolean }, result: string[]]
  /** Undoes the temporary changes of a block. */
  release: [params: { run: RunHeader; block: string }, result: ChangeReport[]]
  /** These handlers have run, and are no longer pending. */
  'clear-handlers': [params: { run: RunHeader; handlers: string[] }, result: null]
  /** Undoes all temporary changes, frees the lock and, unless the run broke off, lets retention drop it. */
  finish: [params: { run: RunHeader; brokenOff?: boolean }, result: ChangeReport[]]
  abort: [params: AbortRequest, result: AbortReply]
  /** `unchanged` are the steps that the controller reported so, whose commands therefore need no inverse. */
  'undo-plan': [params: UndoRequest & { unchanged: string[]; lock: boolean }, result: UndoPlan]
  'undo-step': [params: UndoRequest & { keys: string[] }, result: ChangeReport[]]
  /** Repeats restarts, and waits for what the restore set off. */
  'undo-settle': [params: UndoRequest & Settling, result: ChangeReport[]]
  /** Undoes tasks of the run itself. `unverified` names what has no inverse. */
  'put-back': [params: PutBackRequest, result: TaskReply]
}

export type ControllerMethods = {
  /** A part of the agent's code, gzipped and in base64. */
  bundle: [params: { name: string }, result: string]
  /** A piece of a file that the controller offered, in base64. */
  body: [params: { sha256: string; offset: number }, result: string]
  /** A piece of what a step sends to the controller, in base64. */
  piece: [params: { step: string; offset: number; data: string }, result: null]
}

/** What the agent says while a request is in hand. */
export type Notice =
  | { type: 'waiting'; text: string; millisecondsLeft?: number }
  | { type: 'warning'; text: string }
  | { type: 'output'; stream: 'stdout' | 'stderr'; text: string }

/** A controller's file as a module argument. The bytes travel only if the module asks for them. */
export interface Body {
  sha256: string
  size: number
}

/** One that neither side holds in memory, with the checksums that a result gives. */
export interface FileBody extends Body {
  sha1: string
  md5: string
}
