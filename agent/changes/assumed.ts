// The file changes that a program makes by itself. They are previewed, observed and inverted.
import type { Change, FileChange } from '#protocol/change.ts'
import type { Host } from '../api/host.ts'
import type { Overlay } from '../os/overlay.ts'
import type { WritableHost } from '../os/writable-host.ts'
import { attributes, link, mkdir, remove, write } from './files.ts'
import type { ChangeHandler, Observed, Saver } from './handler.ts'

type Assumed = FileChange[] | undefined

function handlerOf({ kind }: FileChange): ChangeHandler {
  return { write, mkdir, attributes, link, remove }[kind] as ChangeHandler
}

export function diff([first]: Assumed = [], host: Host) {
  return first && handlerOf(first).diff?.(first, host)
}

export function preview(changes: Assumed = [], overlay: Overlay, host: Host): void {
  for (const change of changes) handlerOf(change).preview!(change, overlay, host)
}

/** In place of the program, which cannot run under nodemend_root. */
export async function make(changes: FileChange[], host: WritableHost): Promise<void> {
  for (const change of changes) await handlerOf(change).apply(change, host)
}

export function irreversible(changes: Assumed = [], host: Host): boolean {
  return changes.some((change) => handlerOf(change).irreversible?.(change, host))
}

export async function observe(changes: Assumed = [], host: Host): Promise<Observed> {
  const observed: Observed = {}
  for (const change of changes) Object.assign(observed, await handlerOf(change).observe!(change, host))
  return observed
}

export async function inverse(changes: Assumed = [], host: WritableHost, saver: Saver): Promise<Change[] | null> {
  const all: Change[] = []
  for (const change of changes.toReversed()) {
    const { undo } = handlerOf(change)
    const own = typeof undo === 'object' && 'inverse' in undo ? await undo.inverse(change, host, saver) : null
    if (!own) return null
    all.push(...own)
  }
  return all
}
