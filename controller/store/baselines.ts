// What `drift --record` has noted of each host's files.
import * as z from 'zod/mini'
import { isError, NodemendError, tolerating } from '#lib/errors.ts'
import { listIfThere, writeStored } from '#lib/stored.ts'
import type { BaselineEntries } from '#protocol/baseline.ts'
import { keyOf } from '../model/drift.ts'
import type { RunSettings } from '../model/options.ts'
import { statePath } from '../model/paths.ts'
import { optionalText, text } from '../model/shapes.ts'
import { readShaped } from './shaped.ts'

const FORMAT = 1

export const ENTRIES = z.record(
  text.check(z.startsWith('/')),
  z.object({ attributes: text, hash: optionalText, text: optionalText, real: optionalText }),
)

const BASELINE = z.object({ entries: ENTRIES, scope: z.optional(z.int().check(z.nonnegative())) })

export interface Baseline {
  entries: BaselineEntries
  /** How many of the later additions to the list of paths it covers. */
  scope?: number
}

export function hasBaselines(settings: RunSettings): boolean {
  return listIfThere(baselinePath(settings)).length > 0
}

export function writeBaseline(host: string, settings: RunSettings, baseline: Baseline): void {
  writeStored(baselinePath(settings, host), FORMAT, { host, recorded: new Date().toISOString(), ...baseline })
}

export function readBaseline(host: string, settings: RunSettings): Baseline | undefined {
  try {
    return readShaped<Baseline>(baselinePath(settings, host), FORMAT, BASELINE)
  } catch (error) {
    if (!isError(error, 'unreadable-file')) throw error
    const hint = `Restore it, or record the host's files as they are now with --record --limit ${host}.`
    throw new NodemendError(error.code, error.message, { hint })
  }
}

/** For who can do without a damaged one. */
export function readableBaseline(host: string, settings: RunSettings): Baseline | undefined {
  return tolerating('unreadable-file', () => readBaseline(host, settings))
}

/** Baselines belong to the inventory, whatever the limit: two clusters may each have a cp1. */
function baselinePath({ inventory }: RunSettings, host?: string): string {
  return statePath('baselines', keyOf(inventory), host === undefined ? '' : `${keyOf(host)}.json`)
}
