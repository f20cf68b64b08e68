import { isDeepStrictEqual } from 'node:util'
import type { AddressMapping, AddressPair } from '../../../../protocol/address-mapping.ts'
import type { Change } from '../../../../protocol/change.ts'
import { readNote, writeNote } from '../../../cluster/notes.ts'
import type { Replace } from '../../../formats/address-text.ts'
import type { Host } from '../../../host/host.ts'

const NOTE = 'address-mapping.json'

/** The mapping as this host has saved it, and what it has done to each file. */
export interface Ledger {
  mapping: AddressMapping
  /** When the host first heard of it, in milliseconds since 1970. */
  savedAt: number
  /**
   * For each file, its addresses in order: as they were before the move, then as each write left them. A mapping is
   * always applied to the first list, so applying it again changes nothing, even if it is a swap.
   */
  files: Record<string, string[][]>
  /** For each balancer's unit, the date of the settings that it was last told to read. A reload leaves no other trace. */
  reloaded?: Record<string, number>
}

export function readLedger(host: Host): Ledger | undefined {
  return readNote<Ledger>(host, NOTE)
}

/** What the host has of this mapping, or of one that it took over, or else a new ledger. */
export function ledgerFor(host: Host, mapping: AddressMapping): Ledger {
  const ledger = readLedger(host)
  if (ledger?.mapping.id === mapping.id) return ledger
  const inherited = mapping.earlier.some(({ id }) => id === ledger?.mapping.id)
  return { mapping, savedAt: Date.now(), files: inherited ? ledger!.files : {} }
}

export function writeLedger(host: Host, ledger: Ledger): Change[] {
  return writeNote(host, NOTE, ledger)
}

/** Adds a list to a file's entry, which begins with what the file has now. */
export function enter(ledger: Ledger, path: string, now: string[], next: string[]): void {
  const lists = (ledger.files[path] ??= [now])
  if (!lists.some((list) => isDeepStrictEqual(list, next))) lists.push(next)
}

export function replacerOf(pairs: Pick<AddressPair, 'from' | 'to'>[]): Replace {
  const targets = new Map(pairs.map(({ from, to }) => [from, to]))
  return (address) => targets.get(address) ?? address
}
