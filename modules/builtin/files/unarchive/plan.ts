import type { Host, Planner, PlannerArgs } from '#agent/api/plan.ts'
import { isZip, readZip } from '#agent/formats/zip.ts'
import { decompress } from '#agent/os/decompress.ts'
import { LARGEST_UNPACKED, tooLarge, type ArchiveEntry } from '#lib/archive.ts'
import { failure } from '#lib/errors.ts'
import { compileGlob } from '#lib/glob.ts'
import { collect } from '#lib/pieces.ts'
import { readTar } from '#lib/tar.ts'
import { requireFolder, wantedBy } from '../attributes.ts'
import { pathFacts } from '../describe.ts'
import { expandPath, readPieces } from '../paths.ts'
import { bodyOf, download, withoutCredentials } from '../request.ts'
import { parseOptions, type TarOptions } from './options.ts'
import type * as specs from './spec.ts'
import { planUnpacking } from './unpack.ts'

/** Without a body from the controller, `src` is the host's to read. */
type Args = PlannerArgs<typeof specs.unarchive>

export const unarchive: Planner<typeof specs.unarchive> = async (args, host) => {
  const options = parseOptions(args.extra_opts)
  options.include.push(...args.include)
  options.exclude.push(...args.exclude)
  if (args.keep_newer) options.keep = 'newer'
  if (args.creates && host.files.stat(expandPath(host, args.creates))) {
    return { result: { skipped: true, msg: `skipped, since ${args.creates} exists` } }
  }
  const dest = expandPath(host, args.dest)
  requireFolder(host, dest)
  const wanted = await wantedBy(args, host)
  const bytes = await load(args, host)
  const listed = isZip(bytes) ? readZip(bytes) : readTar(await decompress(bytes, host))
  const entries = select(listed, options).map((entry) => renamed(entry, options))
  const changes = await planUnpacking(entries, { ...options, args, host, wanted, dest: host.files.realpath(dest) })
  const files = args.list_files ? entries.map((entry) => entry.name) : undefined
  return {
    changes,
    result: async () => ({ dest, src: withoutCredentials(args.src), files, ...(await pathFacts(host, dest)) }),
  }
}

async function load({ body, src, validate_certs }: Args, host: Host): Promise<Buffer> {
  if (body) return host.body(body)
  if (src.includes('://')) return bodyOf(await download(src, { timeout: 10, validate_certs }, host))
  const path = expandPath(host, src)
  if ((host.files.stat(path)?.size ?? 0) > LARGEST_UNPACKED) throw tooLarge()
  return collect(readPieces(host, path))
}

/** tar renames what a link points to, too. */
function renamed(entry: ArchiveEntry, { renames }: TarOptions): ArchiveEntry {
  const rename = (name: string) => name && renames.reduce((last, next) => next(last), name)
  return { ...entry, name: rename(entry.name), target: rename(entry.target) }
}

/** A pattern that names a folder takes what it holds, too. As with tar, an excluded name counts at any depth. */
function select(entries: ArchiveEntry[], { include, exclude }: TarOptions): ArchiveEntry[] {
  const matcher = (...globs: string[]) => {
    const patterns = globs.map((glob) => compileGlob(`${glob.replace(/\/+$/, '')}/*`))
    return (entry: ArchiveEntry) => patterns.some((pattern) => pattern.test(`${entry.name}/`))
  }
  const unmatched = include.find((glob) => !entries.some(matcher(glob)))
  if (unmatched) throw failure(`The archive has no entry ${unmatched}.`, 'Spell it as `list_files: true` shows it.')
  const isIncluded = matcher(...include)
  const isExcluded = matcher(...exclude.flatMap((glob) => [glob, `*/${glob}`]))
  return entries.filter((entry) => (include.length === 0 || isIncluded(entry)) && !isExcluded(entry))
}
