import type { Pieces } from '#lib/pieces.ts'
import type { Change, ChangeOf, ChangeReport } from '#protocol/change.ts'
import type { Host } from '../api/host.ts'
import type { Wait } from '../api/plan.ts'
import type { Warn } from '../os/extended-attributes.ts'
import type { Overlay } from '../os/overlay.ts'
import type { WritableHost } from '../os/writable-host.ts'

/** All that the executor knows about one kind of change. */
export interface ChangeHandler<C extends Change = Change> {
  /** It needs a running host, so it is skipped under nodemend_root. */
  live: boolean
  summary(change: C): string
  /** Called before the change is applied, and only if a diff is wanted. */
  diff?(change: C, host: Host): ChangeReport['diff'] | Promise<ChangeReport['diff']>
  /**
   * How a rollback treats it. A function gives the changes that restore what is there now, or null if this one cannot
   * be undone after all; it may save copies in the journal for that. Restarts are replayed, never inverted.
   */
  undo:
    | 'irreversible'
    | 'nothing'
    | { replay(change: C): Change }
    | { inverse(change: C, host: WritableHost, saver: Saver): Inverse }
  /** Whether this particular change is a restart, for a kind that usually has an inverse. */
  replayed?(change: C): boolean
  /** Throws if it must not be done. Asked before anything is recorded, and in a preview too. */
  check?(change: C, host: WritableHost): void
  /** Whether this particular change has no inverse, for a kind that usually has one. */
  irreversible?(change: C, host: Host): boolean
  /**
   * The things that it touches, each under a stable name, and their present state as JSON. Recorded before and after,
   * so that a rollback can tell whether someone has changed them since.
   */
  observe?(change: C, host: Host): Observed | Promise<Observed> | undefined
  /** A program does the work, and may fail at any point, so what a failure has left is observed as well. */
  failsHalfway?: boolean
  /** Whether an observed state is this change's doing. Asked only when it failed or was cut short. */
  explains?(change: C, state: unknown): boolean
  /** Whether what is now in its place was made by someone else. `outcome` is what `apply` gave, if it got that far. */
  isAnothers?(change: C, outcome: unknown, host: Host): Promise<boolean>
  /** Gives the outcome, as JSON. Applying a change twice must be harmless, for every kind but commands. */
  apply(change: C, host: WritableHost): unknown
  /** The renames that it makes. An earlier change knows its file by the old name. */
  moves?(change: C, host: Host): ChangeOf<'move'>[]
  /** The files that it gives to another owner. An earlier change knows them by the old one. */
  reowns?(change: C, host: Host): ChangeOf<'attributes'>[]
  /** Clears what `apply` leaves lying about if it is killed. */
  tidy?(change: C, host: WritableHost): void
  /** Makes later tasks of a preview see it. */
  preview?(change: C, overlay: Overlay, host: Host): void
  /** What a rollback waits for once it has applied this change. */
  settle?(change: C, host: Host): Wait[] | Promise<Wait[]>
}

export type ChangeHandlers<Name extends Change['kind']> = { [K in Name]: ChangeHandler<ChangeOf<K>> }
export type Observed = Record<string, unknown>
export type Inverse = Change[] | null | Promise<Change[] | null>

export interface Saver {
  saveContent: (pieces: Pieces) => Promise<{ saved: string }>
  /** Of all at and below a path on this machine. Gives the `twin` of each, by what follows that path. */
  saveAttributes: (top: string, warn: Warn) => (below: string) => string
}
