import { isDeepStrictEqual } from 'node:util'
import { once } from '#lib/data.ts'
import { NodemendError, refuse, toErrorData, type ErrorData } from '#lib/errors.ts'
import type { Change, ChangeOf } from '#protocol/change.ts'
import type { Host } from '../api/host.ts'
import type { Observed } from '../changes/handler.ts'
import { isWithin } from '../os/files.ts'
import type { Overlay } from '../os/overlay.ts'
import { handlerFor } from './handlers.ts'
import type { Entry, Journal } from './journal.ts'

/** Of entries in their order, those that a rollback has to deal with, newest first. */
export function lastingEntries(entries: Entry[], unchangedSteps: string[] = []): Entry[] {
  const unchanged = new Set(unchangedSteps)
  const leftNothing = ({ change, step, inverse }: Entry) =>
    (change.kind === 'move' && inverse?.length === 0) ||
    (change.kind === 'command' && !change.undo && (step.harmless || unchanged.has(step.key)))
  return entries.filter((entry) => !entry.change.temporary && !leftNothing(entry) && !wasRefused(entry)).reverse()
}

/**
 * Walks back through the entries without acting, to find which need undoing and all that stands in the way. The host's
 * files are seen through the overlay, in which moves are taken back: an earlier entry knows its file by the old name.
 */
export async function checkUndo(
  entries: Entry[],
  host: Host,
  overlay: Overlay,
): Promise<{ todo: Entry[]; refusals: ErrorData[] }> {
  const todo: Entry[] = []
  const refusals: ErrorData[] = []
  let restored: Observed = {}
  for (const entry of entries.filter(({ undone, replay }) => !undone && !replay)) {
    try {
      if (!entry.inverse) throw irreversible(entry)
      requireAddresses(entry, host, entries)
      if (await needsUndoing(entry, host, restored)) {
        todo.push(entry)
        for (const change of entry.inverse.flatMap((step) => handlerFor(step).moves?.(step, host) ?? [])) {
          overlay.remove(change.to)
          handlerFor(change).preview!(change, overlay, host)
          restored = afterMove(restored, change)
        }
        for (const change of entry.inverse.flatMap((step) => handlerFor(step).reowns?.(step, host) ?? [])) {
          handlerFor(change).preview!(change, overlay, host)
          const { path, uid, gid } = change
          if (restored[path]) restored[path] = { ...restored[path], uid, gid }
        }
      }
      Object.assign(restored, entry.before)
    } catch (error) {
      refusals.push(toErrorData(error))
    }
  }
  return { todo, refusals }
}

function afterMove(states: Observed, { path, to }: ChangeOf<'move'>): Observed {
  const kept = Object.entries(states).filter(([subject]) => !isWithin(subject, to))
  const renamed = (subject: string) => (isWithin(subject, path) ? to + subject.slice(path.length) : subject)
  return Object.fromEntries(kept.map(([subject, state]) => [renamed(subject), state]))
}

/** `restored` is the state that undoing later entries will have led to. Throws if someone else has been at work. */
export async function needsUndoing(entry: Entry, host: Host, restored: Observed = {}): Promise<boolean> {
  const { change, before, outcome } = entry
  if (!before) return true
  const observed = await observeNow(entry, host)
  let differs = false
  for (const subject of Object.keys({ ...before, ...outcome?.after })) {
    const state = (subject in restored ? restored[subject] : observed[subject]) ?? null
    if (isDeepStrictEqual(state, before[subject] ?? null)) continue
    differs = true
    const ours = outcome?.after
      ? isDeepStrictEqual(state, outcome.after[subject] ?? null)
      : handlerFor(change).explains?.(change, state)
    if (ours) continue
    throw new NodemendError('conflict', `${subject} has been changed since "${entry.step.name}" ran`, {
      hint: 'Nothing was undone there. Roll back the later run first, or put it back as this run left it.',
    })
  }
  // Times are not observed, since they change for many reasons.
  return differs || (change.kind === 'attributes' && change.times !== undefined)
}

/** The present state of what an entry touched. What someone else made in its place is not the entry's to take back. */
export async function observeNow(entry: Entry, host: Host): Promise<Observed> {
  const { change, before = {}, outcome } = entry
  if (wasRefused(entry) || (await handlerFor(change).isAnothers?.(change, outcome?.value, host))) return before
  // Through JSON, as the journal has the states that it is compared with.
  return JSON.parse(JSON.stringify((await handlerFor(change).observe?.(change, host)) ?? {})) as Observed
}

/** A write to the API is all or nothing, so one that it refused changed nothing. A timeout is no refusal. */
function wasRefused({ change, outcome }: Entry): boolean {
  const code = outcome?.error?.code
  // A server's error may follow its write, and a cordon or a token must not stay behind on that chance.
  return change.kind.startsWith('api-') && (code === 'conflict' || (code === 'api-error' && !change.temporary))
}

/** Those entries' restarts that a rollback has yet to repeat, in their first order and each once. */
export function replaysOf(entries: Entry[], journal: Journal): { change: Change; entries: Entry[] }[] {
  const wasStopped = once(() => unitsStartedBy(journal))
  const replays = new Map<string, { change: Change; entries: Entry[] }>()
  for (const entry of entries.toReversed()) {
    const { replay, undone } = entry
    if (!replay || undone || (replay.kind === 'unit' && wasStopped().has(replay.name))) continue
    if (replay.kind === 'restart-pod' && hasMendedPods(journal)) continue
    const key = JSON.stringify({ ...replay, why: undefined })
    if (!replays.get(key)?.entries.push(entry)) replays.set(key, { change: replay, entries: [entry] })
  }
  return [...replays.values()]
}

export function hasMendedPods({ entries }: Journal): boolean {
  return entries.some(({ change }) => change.kind === 'write' && change.mends)
}

/** They were not running before the run, so the rollback leaves them stopped. */
function unitsStartedBy(journal: Journal): Set<string | undefined> {
  const firstActions = new Map<string | undefined, string>()
  for (const { change } of journal.entries.toReversed())
    if (change.kind === 'unit' && ['start', 'stop', 'restart'].includes(change.action))
      firstActions.set(change.name, change.action)
  return new Set([...firstActions].flatMap(([name, action]) => (action === 'start' ? [name] : [])))
}

/** Before a rollback, an address that one of `entries` has dropped counts as held, since it will be given back. */
export function requireAddresses({ change, report }: Entry, host: Host, entries: Entry[] = []): void {
  if (!change.restoresAddresses || !host.live) return
  const dropped = entries.flatMap(({ change: each }) => (each.kind === 'address' && each.action === 'drop' ? each : []))
  const held = [...host.network().addresses(), ...dropped]
  const lost = change.restoresAddresses.find((wanted) => !held.some(({ address }) => address === wanted))
  if (lost === undefined) return
  refuse(
    `undoing "${report.summary}" would bring back ${lost}, which the host no longer holds`,
    'Give the host that address again, put it in the inventory and run change-node-ip.',
  )
}

function irreversible({ step, report }: Entry): NodemendError {
  return new NodemendError('irreversible', `"${step.name}" cannot be undone: ${report.summary}`, {
    hint: 'Nothing was undone. The files that the run replaced are under saved/ in its journal on the host.',
  })
}
