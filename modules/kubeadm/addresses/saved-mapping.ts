import { isDeepStrictEqual } from 'node:util'
import type { Host } from '#agent/api/host.ts'
import type { Replace } from '#agent/formats/address-text.ts'
import { defineNote } from '#agent/kubeadm/repair-state.ts'
import { dictOf, isFlag, isNumber, isText, isTexts, listOf, oneOf, optional, shape } from '#lib/shape.ts'
import type { Change } from '#protocol/change.ts'
import { STAGES, type AddressMapping, type AddressPair } from './mapping.ts'

const arePairs = listOf(shape({ node: isText, from: isText, to: isText, controlPlane: isFlag, lost: isFlag }))
const isMapping = shape({
  id: isText,
  pairs: arePairs,
  endpoint: optional(shape({ from: isText, to: isText })),
  earlier: listOf(shape({ id: isText, pairs: arePairs })),
  bridge: isFlag,
  takeover: isFlag,
  stage: oneOf(...STAGES),
})
const isSavedMapping = shape({ mapping: isMapping, savedAt: isNumber, files: dictOf(listOf(isTexts)) })
const NOTE = defineNote<SavedMapping>('address-mapping.json', 1, isSavedMapping)

/** The mapping as this host has saved it, and what it has done to each file. */
export interface SavedMapping {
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

export function readSavedMapping(host: Host): SavedMapping | undefined {
  return NOTE.read(host)
}

/** What the host has of this mapping, or of one that it took over, or else a new record. */
export function loadSavedMapping(host: Host, mapping: AddressMapping): SavedMapping {
  const saved = readSavedMapping(host)
  if (saved?.mapping.id === mapping.id) return saved
  const inherited = mapping.earlier.some(({ id }) => id === saved?.mapping.id)
  return { mapping, savedAt: Date.now(), files: inherited ? saved!.files : {} }
}

export function writeSavedMapping(host: Host, saved: SavedMapping): Change[] {
  return NOTE.write(host, saved)
}

/** Adds a list to a file's entry, which begins with what the file has now. */
export function recordAddresses(saved: SavedMapping, path: string, now: string[], next: string[]): void {
  const lists = (saved.files[path] ??= [now])
  if (!lists.some((list) => isDeepStrictEqual(list, next))) lists.push(next)
}

export function replacerOf(pairs: Pick<AddressPair, 'from' | 'to'>[]): Replace {
  const targets = new Map(pairs.map(({ from, to }) => [from, to]))
  return (address) => targets.get(address) ?? address
}
