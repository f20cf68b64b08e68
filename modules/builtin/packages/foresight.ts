// What earlier tasks of a preview would have done to the packages. The package tools cannot see that, so it is kept in a
// file that exists only in the preview.
import type { FileInfo, HasFiles } from '#agent/api/host.ts'
import type { ListedPackage, Step } from '#agent/formats/packages.ts'
import type { ChangeOf } from '#protocol/change.ts'

const NOTE = '/.nodemend-preview/packages'

type Family = 'debs' | 'rpms'

interface Foreseen extends Record<Family, ListedPackage[]> {
  /** By package. */
  selections: Record<string, string>
  /** Those of rpm, armored, by their ids. Empty for one that is removed. */
  keys: Record<string, string>
  refreshed?: boolean
  /** Some transaction could not be simulated, so it may have brought more packages. */
  incomplete?: boolean
}

export const NOT_YET_KNOWN = 'The package manager cannot tell until the earlier changes have been made.'

export function readForeseen({ files }: HasFiles): Foreseen {
  const text = isPreviewed(files.stat(NOTE)) ? files.readText(NOTE) : undefined
  return text ? (JSON.parse(text) as Foreseen) : { debs: [], rpms: [], selections: {}, keys: {} }
}

/** The fields of a command that make later tasks of a preview know its effect. */
export function foresee(host: HasFiles, effect: Partial<Foreseen>): Pick<ChangeOf<'command'>, 'assumes' | 'secret'> {
  const content = JSON.stringify({ ...readForeseen(host), ...effect })
  // The note would make no sense as a diff.
  return { assumes: [{ kind: 'write', path: NOTE, content }], secret: true }
}

export function foreseeSteps(host: HasFiles, family: Family, steps: Step[], incomplete: boolean) {
  const before = readForeseen(host)
  const touched = steps.map(({ action, name, ...rest }) => ({
    ...rest,
    name: name.split(':')[0]!,
    status: action === 'remove' ? 'not-installed' : 'installed',
  }))
  // apt lifts the hold of a package that it changes.
  const selections = Object.fromEntries(
    Object.entries(before.selections).filter(([name]) => !touched.some((one) => one.name === name)),
  )
  return foresee(host, {
    [family]: patched(before[family], touched),
    selections,
    incomplete: before.incomplete || incomplete,
  })
}

export function withForeseen(host: HasFiles, family: Family, listed: ListedPackage[]): ListedPackage[] {
  return patched(listed, readForeseen(host)[family]).filter(({ status }) => status !== 'not-installed')
}

/**
 * Corrects a simulation, which saw the host as it still is. It may repeat the steps of earlier tasks, and may lack those
 * `needed` steps that only the earlier tasks have made necessary.
 */
export function afterForeseen(host: HasFiles, family: Family, simulated: Step[], needed: Step[]): Step[] {
  const foreseen = new Map(readForeseen(host)[family].map((found) => [found.name, found]))
  const isDone = ({ action, name, version }: Step) => {
    const found = foreseen.get(name)
    return action === 'remove'
      ? found?.status === 'not-installed'
      : found?.status === 'installed' && found.version === version
  }
  const left = simulated.filter((step) => !isDone(step))
  return [...left, ...needed.filter(({ name }) => foreseen.has(name) && !left.some((step) => step.name === name))]
}

/** Whether the preview has run a package tool, or changed one of these settings. */
export function isAhead(host: HasFiles, settings: string[] = []): boolean {
  return hasPreviewedEdits(host, [NOTE, ...settings])
}

/** In one of these files, or in a file of one of these folders. */
export function hasPreviewedEdits({ files }: HasFiles, settings: string[]): boolean {
  const paths = settings.flatMap((path) =>
    files.stat(path)?.type === 'directory' ? files.list(path).map((name) => `${path}/${name}`) : [path],
  )
  return paths.some((path) => isPreviewed(files.stat(path)))
}

export function isOnDisk({ files }: HasFiles, path: string): boolean {
  const info = files.stat(path)
  return info !== undefined && !isPreviewed(info)
}

function isPreviewed(info: FileInfo | undefined): boolean {
  return info !== undefined && info.modified !== info.stats?.mtimeMs
}

function patched(listed: ListedPackage[], touched: ListedPackage[]): ListedPackage[] {
  const names = new Set(touched.map(({ name }) => name))
  return [...listed.filter(({ name }) => !names.has(name)), ...touched]
}
