// Finds faults by curing them in memory, one after another, since a program names only the first that it meets.
import { basename, dirname } from 'node:path'
import { unique } from '#lib/data.ts'
import { isError } from '#lib/errors.ts'
import type { ConfigFault, FileCopy } from '#protocol/config-faults.ts'
import type { FileInfo, Files, Host } from '../../api/host.ts'
import { snapshotOf } from '../../os/snapshot.ts'
import { hasJoined } from '../kubelet.ts'

export interface Cure {
  /** Shown beside the change. */
  why: string
  /** The new texts, by path. */
  files?: Record<string, string>
  /** A file that the program makes again. */
  setAside?: string
  warnings?: string[]
}

export interface Fault extends ConfigFault {
  /** It gives nothing, or refuses, where there is no safe cure. */
  cure?: () => Cure | undefined | Promise<Cure | undefined>
  /** While it is not cured, nothing after it can be judged. */
  hidesRest?: boolean
}

/** The host as the cures so far would leave it. */
export interface View extends Host {
  /** As they are on the disk. */
  realFiles: Files
  copies: FileCopy[]
}

export type Finder<V extends View> = (view: V) => Fault | undefined | Promise<Fault | undefined>

export type Examined = ConfigFault & { cured?: Cure }

/** For a program that is asked. A repair may have to wait that long on a busy node. */
export const ASK_SECONDS = 20
const MOST_OF_A_KIND = 12

export async function examine<Extra>(host: Host, copies: FileCopy[], extra: Extra, finders: Finder<View & Extra>[]) {
  const texts = new Map<string, string | undefined>()
  const realFiles = snapshotOf(host.files)
  const view = { ...host, ...extra, files: realFiles, realFiles, copies }
  const faults: Examined[] = []
  for (const find of finders) {
    for (let round = 0; round < MOST_OF_A_KIND; round++) {
      const found = await find(view)
      if (!found) break
      const { hidesRest } = found
      const fault = await tryCure(found)
      const earlier = faults.find(({ kind, subject }) => kind === fault.kind && subject === fault.subject)
      const edits = Object.entries(fault.cured?.files ?? {})
      const helps = fault.cured?.setAside || edits.some(([path, text]) => view.files.readText(path) !== text)
      if (!helps) {
        // A cure that has left its fault in place is none.
        if (earlier) delete earlier.cured
        else faults.push({ ...fault, cured: undefined })
        if (hidesRest) return { faults, view }
        break
      }
      faults.push(fault)
      for (const [path, text] of edits) texts.set(host.files.realpath(path), text)
      if (fault.cured!.setAside) texts.set(host.files.realpath(fault.cured!.setAside), undefined)
      view.files = withTexts(realFiles, new Map(texts))
    }
  }
  return { faults, view }
}

async function tryCure({ cure, hidesRest: _, ...fault }: Fault): Promise<Examined> {
  try {
    return { ...fault, cured: await cure?.() }
  } catch (error) {
    if (!isError(error, 'refused', 'task-failed')) throw error
    return { ...fault, advice: [`${error.message}.`, error.hint].join(' ').trim() }
  }
}

/** The kubelet of a host of etcd runs its static pod and belongs to no cluster, so it does without what these look for. */
export function onNodes<V extends View>(find: Finder<V>): Finder<V> {
  return (view) => (hasJoined(view) ? find(view) : undefined)
}

/** By their real paths. A path without a text is gone. */
export function withTexts(files: Files, texts: Map<string, string | undefined>): Files {
  const over =
    <T>(look: (path: string) => T, from: (text: string, path: string) => T) =>
    (path: string) => {
      const real = files.realpath(path)
      if (!texts.has(real)) return look(path)
      return texts.get(real) === undefined ? undefined : from(texts.get(real)!, path)
    }
  const infoOf = (text: string): FileInfo => ({
    type: 'file',
    mode: 0o644,
    uid: 0,
    gid: 0,
    size: text.length,
    modified: 0,
  })
  const namesIn = (folder: string) =>
    [...texts.keys()].flatMap((path) => (dirname(path) === files.realpath(folder) ? basename(path) : []))
  return {
    ...files,
    isSnapshot: false,
    readText: over(files.readText, (text) => text),
    stat: over(files.stat, infoOf),
    lstat: over(files.lstat, infoOf),
    list: (folder) => unique([...files.list(folder), ...namesIn(folder)]).sort(),
  }
}

/** Whether any of them was written, moved into place or installed after that time. */
export function isTouchedSince(files: Files, paths: string[], time: number): boolean {
  return paths.some((path) => {
    const info = files.stat(path)
    return info !== undefined && (info.stats?.ctimeMs ?? Infinity) > time
  })
}

export function isExecutable(files: Files, path: string): boolean {
  const info = files.stat(path)
  return info?.type === 'file' && (info.mode & 0o111) !== 0
}
