import type { ErrorData, Place } from '#lib/errors.ts'
import type { ChangeReport } from '#protocol/change.ts'
import type { TaskResult } from '#protocol/messages.ts'
import type { DriftReport } from './drift.ts'
import type { Finding, Scope } from './finding.ts'

/** All that a run has to say. `--json` prints these as they are. Secrets are masked before any reader sees one. */
export type RunEvent =
  /** `from` is the bundle that doctor reports on in place of hosts, and when that was made. */
  | { type: 'run'; run: string; command: string; playbook: string; check: boolean; hosts: string[]; from?: Source }
  /** Once for each batch of a serial play. No hosts means that the play is skipped. */
  | { type: 'play'; name: string; hosts: string[] }
  | { type: 'task'; name: string; place?: Place; handler?: boolean; hosts: string[] }
  /** What a host is busy with. `done` and `total` are the bytes of an upload. A wait gives up at `deadline`. */
  | { type: 'progress'; host: string; text: string; deadline?: number; done?: number; total?: number }
  | { type: 'output'; host: string; stream: 'stdout' | 'stderr'; text: string }
  | { type: 'retry'; host: string; task: string; left: number }
  /** One item of a loop. The task's own `result` follows, with the status of the whole and no changes. */
  | ({ type: 'item'; label: string } & Outcome)
  | ({ type: 'result' } & Outcome)
  /** What a `confirm` task is about to ask for: the outcomes that would change something or could not be previewed. */
  | { type: 'plan'; steps: Outcome[] }
  /** Temporary changes were undone. */
  | { type: 'released'; host: string; changes: ChangeReport[] }
  | ({ type: 'finding' } & Finding)
  /** What doctor checked, and what it took each host for. */
  | ({ type: 'examined' } & Scope)
  /** What a drift check has come to. */
  | ({ type: 'drift' } & DriftReport)
  /** A host's baseline was recorded. `accepted` tells how it differs from the one before. */
  | { type: 'baseline'; host: string; size: number; accepted: string[] }
  /** What `abort` has come to. */
  | { type: 'aborted'; run: string; stopped: boolean; cleared: Leftover[]; left: Leftover[] }
  | { type: 'warning'; host?: string; message: string }
  | { type: 'debug'; host?: string; message: string }
  /** A fault outside any task. */
  | { type: 'error'; host?: string; error: ErrorData }
  | Summary

type Source = Record<'bundle' | 'made', string>

export type EventOf<Type> = Extract<RunEvent, { type: Type }>

/** A reader of a run's events. */
export interface Report {
  emit: Emit
  close?: () => void
}

/** Of use only while the run goes on, and so not kept. */
export const FLEETING: RunEvent['type'][] = ['progress', 'output', 'debug']

export interface Outcome {
  host: string
  /** The host that did the work, if another. */
  delegate?: string
  task: string
  module: string
  status: 'ok' | 'changed' | 'skipped' | 'failed' | 'unreachable'
  /** The failure does not stop the host. */
  ignored?: boolean
  /** The host goes on with a block's `rescue`. */
  rescued?: boolean
  changes: ChangeReport[]
  result: TaskResult
  /** Text for the operator at any verbosity: a debug message, the reason that a repair skips a step. */
  message?: string
  error?: ErrorData
  unknown?: string
  /** Taken from the checkpoint by `resume`, not run again. */
  replayed?: boolean
  milliseconds: number
}

export interface Summary {
  type: 'summary'
  run: string
  hosts: Record<string, Recap>
  /** `check` and `why` are the parts of `what`, for a check that doctor could not make. */
  unverified: { host: string; what: string; check?: string; why?: string }[]
  /** What is still in place, and would not be had all gone well. */
  left?: Leftover[]
  /** The tags of `--tags` that no task has. */
  strayTags?: string[]
  /** The command that carries on, if the run broke off. */
  resume?: string
  /** The command that goes on without the hosts that could not be reached, if that is safe. */
  withoutUnreachable?: string
  milliseconds: number
}

/** A cordon, a lock or a process, in plain words. */
export interface Leftover {
  host: string
  what: string
}

export type Recap = Record<'ok' | 'changed' | 'failed' | 'unreachable' | 'skipped' | 'rescued' | 'ignored', number>

export type Emit = (event: RunEvent) => void

/** Questions for the operator, one at a time. There is none without a terminal. */
export type Ask = (question: string, options?: { hidden?: boolean }) => Promise<string>

export function hostsIn(items: { host: string }[]): string[] {
  return [...new Set(items.map(({ host }) => host))]
}
