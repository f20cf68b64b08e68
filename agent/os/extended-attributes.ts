// Carries ACLs and extended attributes from one file to another. Node has no calls for them, so GNU cp does it.
import { execFileSync, spawnSync } from 'node:child_process'
import * as fs from 'node:fs'
import { join } from 'node:path'
import { sha256 } from '#lib/data.ts'
import { NodemendError } from '#lib/errors.ts'

/** Gets what cp said. The change goes on, since a repair matters more than an attribute that may not be set. */
export type Warn = (reason: string) => void

/** It turns false where cp is busybox's, or missing. */
let hasGnuCp = process.platform === 'linux'

export function openForAttributes(path: string): number {
  return fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK)
}

/** The mode comes along, since it is part of the ACL. A folder must be given an empty folder as its source. */
export function copyAttributes(from: number, to: number, warn: Warn): void {
  const before = fs.fstatSync(to)
  const [source, target] = ['/proc/self/fd/0', '/proc/self/fd/1']
  const words = before.isDirectory() ? ['-RT', `${source}/.`, `${target}/.`] : [source, target]
  runCp(['--preserve=mode,xattr', ...words], [from, to], warn)
  if (before.isFile() && fs.fstatSync(to).size !== before.size)
    throw new NodemendError('task-failed', 'the cp of this host empties a file when told to copy only attributes', {
      hint: 'Nothing was replaced. Update coreutils.',
    })
}

/**
 * The same attributes under a mode that allows no more than the given one, so that new content is never open to others,
 * even for a moment. If that takes an empty twin, it has the name `scratch` until it is open.
 */
export function narrowed(source: number, mode: number, scratch: string, warn: Warn): number {
  if ((fs.fstatSync(source).mode & 0o7077 & ~mode) === 0) return source
  const twin = fs.openSync(scratch, 'wx', 0o600)
  fs.unlinkSync(scratch)
  copyAttributes(source, twin, warn)
  fs.fchmodSync(twin, mode | 0o600)
  fs.closeSync(source)
  return twin
}

/** Fills a folder with an empty twin of each file and folder at and below `top`, with one cp for them all. */
export function saveTwins(top: string, folder: string, warn: Warn): void {
  const tree = join(folder, 'tree')
  const flatten = (below: string) => {
    const stats = fs.lstatSync(tree + below, { throwIfNoEntry: false })
    if (stats?.isDirectory()) {
      fs.chmodSync(tree + below, stats.mode | 0o700)
      for (const name of fs.readdirSync(tree + below)) flatten(`${below}/${name}`)
    }
    if (stats?.isDirectory() || stats?.isFile()) fs.renameSync(tree + below, join(folder, twinName(below)))
    else fs.rmSync(tree + below, { force: true })
  }
  runCp(['--preserve=mode,ownership,xattr', '-RPT', '--', top, tree], ['ignore', 'ignore'], warn)
  flatten('')
}

/** `below` is what follows the top's own path. */
export function twinName(below: string): string {
  return sha256(below).slice(0, 32)
}

/** It needs no GNU cp, and tolerates no failure: under a wrong label a service cannot read its file. */
export function copyLabel(from: string, to: string): void {
  if (!fs.existsSync('/sys/fs/selinux/enforce')) return
  const readLabel = (path: string) => execFileSync('stat', ['-c', '%C', '--', path], { encoding: 'utf8' })
  if (readLabel(from) !== readLabel(to)) execFileSync('chcon', ['--reference', from, '--', to])
}

function runCp(words: string[], files: (number | 'ignore')[], warn: Warn): void {
  if (!hasGnuCp) return
  const { status, stderr } = spawnSync('cp', ['--attributes-only', ...words], { stdio: [...files, 'pipe'] })
  if (status === 0) return
  hasGnuCp = String(spawnSync('cp', ['--help']).stdout).includes('--attributes-only')
  if (hasGnuCp) warn(String(stderr).split('\n', 1)[0]!)
}
