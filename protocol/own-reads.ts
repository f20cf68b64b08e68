// What users' own checks read on a host.
import { defineStep } from './spec.ts'

export type OwnRead =
  | { file: string }
  | { sysctl: string }
  | { unit: string }
  /** `timeout` is in seconds. */
  | { argv: string[]; timeout: number }

export type OwnAnswer =
  /** `shared` is the value without its secrets. It is absent where the value may be secret all through. */
  { value: unknown; shared?: unknown } | { why: string; notLive: boolean }

export const readForChecks = defineStep<{ reads: OwnRead[]; share: boolean }, { answers: OwnAnswer[] }>(
  'read_for_checks',
)
