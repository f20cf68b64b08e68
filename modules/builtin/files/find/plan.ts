import { basename, join } from 'node:path'
import type { FileInfo, Host } from '#agent/api/host.ts'
import type { Planner, PlannerArgs } from '#agent/api/plan.ts'
import { splitLines } from '#agent/formats/lines.ts'
import { resolveMode } from '#agent/formats/mode.ts'
import type { Dict } from '#lib/data.ts'
import { decodeAs } from '#lib/encodings.ts'
import { badArguments, errnoOf, messageOf } from '#lib/errors.ts'
import { compileGlob } from '#lib/glob.ts'
import { compilePythonRegex } from '#lib/python-regex.ts'
import { hashFile, statFacts, timesOf } from '../describe.ts'
import { expandPath } from '../paths.ts'
import type * as specs from './spec.ts'

type Args = PlannerArgs<typeof specs.find>

interface Search {
  args: Args
  host: Host
  examined: number
  skipped: Record<string, string>
}

export const find: Planner<typeof specs.find> = async (args, host) => {
  const { limit = Infinity } = args
  if (limit < 1) throw badArguments('`limit` must be at least 1.', 'Leave it out to get every match.')
  const search: Search = { args, host, examined: 0, skipped: {} }
  const passes = filterOf(args, host)
  const files: Dict[] = []
  for (const { path, info } of walkAll(search)) {
    if (!passes(path, info)) continue
    const isHashed = args.get_checksum && info.type === 'file'
    const checksum = isHashed ? await hashFile(host, path, args.checksum_algorithm) : undefined
    if (files.push({ ...(await statFacts(host, path, info)), checksum }) === limit) break
  }
  const warnings = Object.entries(search.skipped).map(([path, reason]) => `Skipped ${path}: ${reason}`)
  let msg = files.length === limit ? 'Limit of matches reached' : 'All paths examined'
  if (warnings.length > 0) msg = 'Some paths were skipped'
  const result = { files, matched: files.length, examined: search.examined, skipped_paths: search.skipped, msg }
  return { result, warnings }
}

function* walkAll(search: Search) {
  for (const given of search.args.paths) {
    const folder = expandPath(search.host, given)
    if (search.host.files.stat(folder)?.type === 'directory') yield* walk(search, folder, [])
    else search.skipped[folder] = `'${folder}' is not a directory`
  }
}

/** `above` holds the real paths of the folders on the way here, so that a loop of links ends. */
function* walk(search: Search, folder: string, above: string[]): Generator<{ path: string; info: FileInfo }> {
  const { args, host } = search
  const entries = readFolder(search, folder)
  search.examined += entries.length
  if (args.depth && above.length >= args.depth) return
  yield* entries
  const trail = [...above, host.files.realpath(folder)]
  for (const { path, info } of args.recurse ? entries : []) {
    const isFollowed = args.follow && info.type === 'link' && host.files.stat(path)?.type === 'directory'
    if (info.type === 'directory' || (isFollowed && !trail.includes(host.files.realpath(path)))) {
      yield* walk(search, path, trail)
    }
  }
}

function readFolder({ host, skipped }: Search, folder: string): { path: string; info: FileInfo }[] {
  try {
    return host.files.list(folder).flatMap((name) => {
      const path = join(folder, name)
      const info = host.files.lstat(path)
      return info ? [{ path, info }] : []
    })
  } catch (error) {
    if (errnoOf(error) !== 'EACCES') throw error
    skipped[folder] = messageOf(error)
    return []
  }
}

function filterOf(args: Args, host: Host): (path: string, info: FileInfo) => boolean {
  const compile = (pattern: string) => (args.use_regex ? compilePythonRegex(pattern) : compileGlob(pattern))
  const patterns = args.patterns.map(compile)
  const excludes = args.excludes.map(compile)
  const contains = args.contains === undefined ? undefined : compilePythonRegex(args.contains)
  const mode = args.mode && resolveMode(args.mode, { current: 0, isDirectory: false, umask: 0 })
  const now = Date.now() / 1000
  return (path, info) => {
    const name = basename(path)
    if (name.startsWith('.') && !args.hidden) return false
    if (args.file_type !== 'any' && args.file_type !== info.type) return false
    if (patterns.length > 0 && !patterns.some((pattern) => name.search(pattern) === 0)) return false
    if (excludes.some((pattern) => name.search(pattern) === 0)) return false
    if (!reaches(now - timesOf(info)[args.age_stamp], args.age)) return false
    if (info.type === 'file' && !reaches(info.size, args.size)) return false
    if (typeof mode === 'number' && !(args.exact_mode ? info.mode === mode : info.mode & mode)) return false
    if (!contains || args.file_type !== 'file') return true
    const text = decodeAs(args.encoding ?? 'utf-8', host.files.read(path) ?? Buffer.alloc(0))
    return args.read_whole_file ? contains.test(text) : splitLines(text).some((line) => line.search(contains) === 0)
  }
}

/** A negative bound is an upper one. */
function reaches(value: number, bound: number | undefined): boolean {
  return bound === undefined || (bound < 0 ? value <= -bound : value >= bound)
}
