import type { ReadAt } from '#lib/pieces.ts'
import type { Body, FileBody, TaskReply } from '#protocol/messages.ts'
import type { ArgsOf, PlannerArgs, ResultOf, StepSpec } from '#protocol/spec.ts'
import type { AgentClient } from '../../agents/client.ts'
import type { Download } from '../../agents/transfers.ts'
import type { Inventory } from '../../inventory/index.ts'
import type { ActionReply } from '../../model/action-reply.ts'
import type { Ask } from '../../model/events.ts'
import type { Scope } from '../../template/index.ts'
import type { Connection } from '../../transport/connection.ts'
import type { HostTask, Run } from './state.ts'

/** The part of a module that needs the controller. A module without one goes straight to the agent. */
export type Action<S extends StepSpec> = (args: ArgsOf<S>, context: ActionContext) => ActionReply | Promise<ActionReply>

export interface CallOptions {
  /** On a control plane whose API answers, and not on the task's host or delegate. */
  cluster?: boolean
  reconnect?: boolean
  /** A resume gets the same reply even if the task went on to fail. */
  once?: boolean
  /** It is sent even after the run has lost the cluster's lock, and waits for no other task on the host. */
  forLock?: boolean
  /** It is sent even after a Ctrl-C. */
  despiteStop?: boolean
  /** Takes what the planner gives to `host.send`. The planner must change nothing, since a resume runs it again. */
  download?: Download
  /** Its reply stays out of the checkpoint, so a resume asks the host again. */
  unrecorded?: boolean
  /** A resume plans it anew, whatever the checkpoint and the journal have. For what a host may take back by itself. */
  afresh?: boolean
}

export interface ActionContext {
  /** For the actions that steer the run itself. */
  run: Run
  hostTask: HostTask
  /** The task's inventory name, also when it is delegated. */
  host: string
  scope: Scope
  /** The host that does the work, which may be a delegate, and its variables. */
  worker: string
  workerScope: Scope
  inventory: Inventory
  check: boolean
  /** In a preview, an earlier task of this host would have changed something, or might have. */
  followsPreviewedChange: boolean
  /** False when nodemend_root points at a directory. */
  live: boolean
  /** Runs a planner as a step of this task. Its failure is in the reply; a lost host throws. */
  call: <S extends StepSpec>(spec: S, args: PlannerArgs<S>, options?: CallOptions) => Promise<TaskReply<ResultOf<S>>>
  /** Runs a planner that only reads on any host of the inventory, inside --limit or not. A failure throws. */
  readOn: <S extends StepSpec>(host: string, spec: S, args: PlannerArgs<S>) => Promise<ResultOf<S>>
  /** The agent of any host of the inventory, for what is no step of the task. */
  clientFor: (host: string) => AgentClient
  /** Lets the agent fetch these bytes while the task lasts. */
  offer: (bytes: Buffer) => Body
  /** The same for a file of any size, which is read only as the agent asks for it. */
  offerFile: (path: string) => Promise<FileBody>
  /** The same for content whose hash is known, such as a part of an archive. */
  offerRanges: (body: Body, read: ReadAt) => Body
  /** The controller's path of a task's source file, looked up as Ansible does. */
  findFile: (folder: 'files' | 'templates' | 'vars', name: string) => string
  /** The task's connection, opened if need be. */
  connection: () => Promise<Connection>
  /** The user that `become` asks for. */
  becomeUser: string | undefined
  /** Drops the connection; the next call opens a new one. */
  disconnect: () => void
  /** `deadline` is when a wait gives up, in milliseconds since 1970. */
  progress: (text: string, deadline?: number) => void
  /** Lists something as left behind at the run's end. Without `what`, it takes back what was said under that key. */
  leaveBehind: (key: string, what?: string) => void
  /** Runs when the enclosing block, or else the batch, ends or fails. */
  atBlockEnd: (cleanUp: () => Promise<void>) => void
  ask: Ask | undefined
  /** Aborted at the task's timeout, and by Ctrl-C. */
  signal: AbortSignal
  /** Aborted at the task's timeout, and by a second Ctrl-C. */
  cut: AbortSignal
}
