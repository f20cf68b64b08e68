import type { Dict } from '../../protocol/data.ts'
import type { Body, TaskReply, TaskResult } from '../../protocol/messages.ts'
import type { ArgsOf, Spec } from '../../protocol/modules/spec.ts'
import type { Ask } from '../events.ts'
import type { Inventory } from '../inventory/index.ts'
import type { Scope } from '../template/index.ts'
import type { Connection } from '../transport/connection.ts'

/** The part of a module that needs the controller. A module without one goes straight to the agent. */
export type Action<S extends Spec> = (args: ArgsOf<S>, context: ActionContext) => ActionReply | Promise<ActionReply>

export type Actions = Record<string, (args: never, context: ActionContext) => ActionReply | Promise<ActionReply>>

export interface ActionReply extends Partial<TaskReply> {
  /** Shown to the operator at any verbosity. */
  message?: string
}

export interface ActionContext {
  /** The task's inventory name, also when it is delegated. */
  host: string
  scope: Scope
  inventory: Inventory
  check: boolean
  /** False when nodemend_root points at a directory. */
  live: boolean
  /**
   * Runs an agent module as a step of this task, on the task's host or delegate, or with `cluster` on a control plane
   * whose API answers. The arguments go as they are. A module's failure is in the reply; a lost host throws.
   * With `once`, a resume gets the same reply even if the task went on to fail. Once the run has lost the
   * cluster's lock a call throws, unless it is `forLock`; and after a Ctrl-C, unless it is `despiteStop`.
   */
  call: (
    module: string,
    args: Dict,
    options?: { cluster?: boolean; reconnect?: boolean; once?: boolean; forLock?: boolean; despiteStop?: boolean },
  ) => Promise<TaskReply>
  /** Runs a module that only reads on any host of the inventory, inside --limit or not. A failure throws. */
  readOn: (host: string, module: string, args?: Dict) => Promise<TaskResult>
  /** Lets the agent fetch these bytes while the task lasts. */
  offer: (bytes: Buffer) => Body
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
