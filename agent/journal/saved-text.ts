import { join } from 'node:path'
import { isDict, orUndefined } from '#lib/data.ts'
import { listIfThere, readIfThere } from '#lib/stored.ts'
import { Journal } from './journal.ts'

/** A run that was rolled back has replaced nothing, and a damaged journal is passed over. It takes no lock. */
export function readSavedText(statePath: string, path: string): { run: string; text: string } | undefined {
  for (const run of listIfThere(join(statePath, 'runs')).toReversed()) {
    const entries = orUndefined(() => new Journal(statePath, run).entries) ?? []
    for (const change of entries.flatMap(({ inverse = [], undone }) => (undone ? [] : inverse))) {
      if (change.kind !== 'write' || change.path !== path || !isDict(change.content)) continue
      const text = readIfThere(join(statePath, 'runs', run, 'saved', String(change.content.saved)))
      if (text !== undefined) return { run, text }
    }
  }
  return undefined
}
