import type { RunEvent } from '../events.ts'

/** A reader of a run's events. */
export interface Report {
  emit: (event: RunEvent) => void
  close?: () => void
}
