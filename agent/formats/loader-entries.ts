// The Boot Loader Specification's entries, which GRUB and systemd-boot each list in an order of their own.
import { compareReleases } from './kernel-release.ts'

export interface LoaderEntry {
  /** The file's name without .conf. */
  id: string
  text: string
}

export function field(text: string, name: string): string | undefined {
  return new RegExp(`^\\s*${name}[ \\t]+(.*\\S)`, 'm').exec(text)?.[1]
}

/** Newest first by the file's name alone, read as a package's name, version and release. */
export function inGrubOrder(a: LoaderEntry, b: LoaderEntry): number {
  const [left, right] = [a, b].map(({ id }) => /^(.*)-(.*)-(.*)$/.exec(id)?.slice(1) ?? id.split('-'))
  return [0, 1, 2].map((at) => compareReleases(right![at] ?? '', left![at] ?? '')).find(Boolean) ?? 0
}

/** Those with a sort-key come first, and those with no tries left last. */
export function inSystemdOrder(a: LoaderEntry, b: LoaderEntry): number {
  const of = ({ text }: LoaderEntry, name: string) => field(text, name) ?? ''
  const lastIf = (holds: (entry: LoaderEntry) => boolean) => Number(holds(a)) - Number(holds(b))
  const rising = (name: string) => Number(of(a, name) > of(b, name)) - Number(of(a, name) < of(b, name))
  const byKeys = rising('sort-key') || rising('machine-id') || compareReleases(of(b, 'version'), of(a, 'version'))
  return (
    lastIf(({ id }) => /\+0+(?:-\d+)?$/.test(id)) ||
    lastIf((entry) => !of(entry, 'sort-key')) ||
    (of(a, 'sort-key') ? byKeys : 0) ||
    compareReleases(b.id, a.id)
  )
}
