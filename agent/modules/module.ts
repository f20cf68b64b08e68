import type { Change } from '../../protocol/change.ts'
import type { TaskResult } from '../../protocol/messages.ts'
import type { ArgsOf, Spec } from '../../protocol/modules/spec.ts'
import type { Host } from '../host/host.ts'

/** Looks at the host and says what is needed. It never changes anything. */
export type Planner<Args> = (args: Args, host: Host) => Plan | Promise<Plan>

/** A module whose arguments are those of its spec. Import the spec as a type, which keeps zod out of the agent. */
export type Module<S extends Spec> = Planner<ArgsOf<S>>

/** Modules by name. */
export type Modules = Record<string, Planner<never>>

export interface Plan {
  /** Applied in order. The task counts as changed if there are any. */
  changes?: Change[]
  /** Awaited in order after the changes, also when there are none. A preview does not wait. */
  waits?: Wait[]
  /**
   * What the task registers. A function is called last, when the host (or in a preview its overlay) shows the changes.
   * It gets one outcome per change, undefined for those that were not applied.
   */
  result?: TaskResult | ((outcomes: unknown[]) => TaskResult | Promise<TaskResult>)
  /** What could not be previewed, and why. */
  unknown?: string
  warnings?: string[]
  /** What could not be verified. The run lists these at its end. */
  unverified?: string[]
}

export interface Wait {
  /** Completes "waiting for ...". */
  what: string
  /** Seconds. */
  timeout: number
  /** True, or what is still wrong. An error counts as not yet, unless it is a refusal or a programming error. */
  until: () => true | string | Promise<true | string>
  /** What else the failure quotes, such as a log. */
  evidence?: () => Promise<string>
  /** The next step, should the deadline pass. */
  hint?: string
  /** Seconds between looks, where the default of a quarter to one is too eager. */
  every?: number
}
