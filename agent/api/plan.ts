import type { Change } from '#protocol/change.ts'
import type { TaskResult } from '#protocol/messages.ts'
import type { PlannerArgs, ResultOf, StepSpec } from '#protocol/spec.ts'
import type { Host } from './host.ts'

// So that one import gives a module's plan.ts the types that it is written in.
export type { Change, Host, PlannerArgs }

/** Looks at the host and says what is needed. It never changes anything. Import the spec as a type, to keep zod out. */
export type Planner<S extends StepSpec> = (
  args: PlannerArgs<S>,
  host: Host,
) => Plan<ResultOf<S>> | Promise<Plan<ResultOf<S>>>

type Outcome<Result> = (Result & TaskResult) | { skipped: true; msg: string }

export interface Plan<Result = {}> {
  /** Applied in order. The task counts as changed if there are any. */
  changes?: Change[]
  /** Awaited in order after the changes, also when there are none. A preview does not wait. */
  waits?: Wait[]
  /**
   * What the task registers. A function is called last, when the host (or in a preview its overlay) shows the changes.
   * It gets one outcome per change, undefined for those that were not applied.
   */
  result?: Outcome<Result> | ((outcomes: unknown[]) => Outcome<Result> | Promise<Outcome<Result>>)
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
