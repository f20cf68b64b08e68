import { NodemendError } from '#lib/errors.ts'
import type { OpenFile } from '#lib/open-file.ts'
import type { Pieces } from '#lib/pieces.ts'
import type { FileInfo, Files } from '../api/host.ts'
import { decodeText } from '../formats/text.ts'

const MOST_LINKS = 40

/** A tree of files, addressed by paths in which no symlink is left to follow. */
export interface Tree {
  /** A shortcut: true if the path is there, and is already its own real path. */
  isResolved?: (path: string) => boolean
  info: (path: string) => FileInfo | undefined
  read: (path: string) => Buffer | undefined
  pieces: (path: string) => Pieces
  open: (path: string) => OpenFile
  list: (path: string) => string[]
  /** For the links of /proc, which only the kernel can follow. Absent without a live host. */
  follow?: (path: string) => FileInfo | undefined
}

/** Resolves symlinks itself, so that they stay inside nodemend_root and lead to what a preview has planned. */
export function filesOver(
  tree: Tree,
  homes: { user: string; login: string; of: (name: string) => string | undefined },
): Files {
  const absolute = (path: string) => {
    const [, name, rest] = /^~([^/]*)(.*)$/s.exec(path) ?? []
    const home = name === undefined ? undefined : name ? homes.of(name) : homes.user
    if (home) return home + rest
    return path.startsWith('/') ? path : `${homes.login}/${path}`
  }
  const realpath = (path: string) => resolve(tree, absolute(path), true)
  const read = (path: string) => tree.read(realpath(path))
  return {
    absolute,
    realpath,
    read,
    pieces: (path) => tree.pieces(realpath(path)),
    open: (path) => tree.open(realpath(path)),
    readText: (path) => {
      const bytes = read(path)
      return bytes && decodeText(bytes)
    },
    stat: (path) => {
      const real = realpath(path)
      return tree.follow && isProc(real) ? tree.follow(real) : tree.info(real)
    },
    lstat: (path) => tree.info(resolve(tree, absolute(path), false)),
    list: (path) => tree.list(realpath(path)).sort((a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b))),
  }
}

/** The path of the entry itself: its folders are resolved, and a symlink at its end is not. */
export function entryPath(files: Files, path: string): string {
  const [, folder, name] = /^(.*)\/([^/]+)\/*$/s.exec(files.absolute(path)) ?? []
  if (name === undefined || name === '.' || name === '..') return files.realpath(path)
  return `${files.realpath(folder || '/').replace(/\/$/, '')}/${name}`
}

export function isWithin(path: string, top: string): boolean {
  return `${path}/`.startsWith(`${top.replace(/\/$/, '')}/`)
}

/** The path and all below it, parents first. Symlinks are not followed. */
export function* walk(files: Files, path: string): Generator<[path: string, info: FileInfo]> {
  const info = files.lstat(path)
  if (!info) return
  yield [path, info]
  if (info.type === 'directory') for (const name of files.list(path)) yield* walk(files, `${path}/${name}`)
}

function resolve(tree: Tree, path: string, followLast: boolean): string {
  if (tree.isResolved?.(path)) return path
  const todo = path.split('/').filter(Boolean).reverse()
  const done: string[] = []
  let links = 0
  for (let name = todo.pop(); name !== undefined; name = todo.pop()) {
    if (name === '..') done.pop()
    else if (name !== '.') {
      const here = `/${[...done, name].join('/')}`
      const leftAlone = (todo.length === 0 && !followLast) || (tree.follow && isProc(here))
      const target = leftAlone ? undefined : tree.info(here)?.target
      if (target === undefined) done.push(name)
      else {
        if (++links > MOST_LINKS) throw new NodemendError('task-failed', `${path} is a loop of symbolic links`)
        if (target.startsWith('/')) done.length = 0
        todo.push(...target.split('/').filter(Boolean).reverse())
      }
    }
  }
  return `/${done.join('/')}`
}

function isProc(path: string): boolean {
  return path.startsWith('/proc/')
}

/** Undefined also where a folder or a device has that name. */
export function textOfFile(files: Files, path: string): string | undefined {
  return files.stat(path)?.type === 'file' ? files.readText(path) : undefined
}
