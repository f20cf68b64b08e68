import type { Host, Planner, PlannerArgs } from '#agent/api/plan.ts'
import { isZip, readZip } from '#agent/formats/zip.ts'
import { decompress } from '#agent/os/decompress.ts'
import { LARGEST_UNPACKED, tooLarge, type ArchiveEntry } from '#lib/archive.ts'
import { badArguments, failure } from '#lib/errors.ts'
import { compileGlob } from '#lib/glob.ts'
import { collect } from '#lib/pieces.ts'
import { readTar } from '#lib/tar.ts'
import { requireFolder, wantedBy } from '../attributes.ts'
import { pathFacts } from '../describe.ts'
import { expandPath, readPieces } from '../paths.ts'
import { bodyOf, download, withoutCredentials } from '../request.ts'
import type * as specs from './spec.ts'
import { planUnpacking } from './unpack.ts'

/** Without a body from the controller, `src` is the host's to read. */
type Args = PlannerArgs<typeof specs.unarchive>

export const unarchive: Planner<typeof specs.unarchive> = async (args, host) => {
  const options = parseOptions(args.extra_opts)
  if (args.creates && host.files.stat(expandPath(host, args.creates))) {
    return { result: { skipped: true, msg: `skipped, since ${args.creates} exists` } }
  }
  const dest = expandPath(host, args.dest)
  requireFolder(host, dest)
  const wanted = await wantedBy(args, host)
  const bytes = await load(args, host)
  const entries = select(isZip(bytes) ? readZip(bytes) : readTar(await decompress(bytes, host)), args)
  const changes = await planUnpacking(entries, { ...options, host, wanted, dest: host.files.realpath(dest) })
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

function parseOptions(given: string[]): { strip: number; keepOwners: boolean } {
  const options = { strip: 0, keepOwners: true }
  for (const [option, count] of given.join(' ').matchAll(/--strip(?:-components)?[= ](\d+)(?!\S)|\S+/g)) {
    if (count) options.strip = Number(count)
    else if (option === '--no-same-owner') options.keepOwners = false
    else {
      throw badArguments(
        `\`extra_opts\` cannot take ${option}.`,
        'It takes --strip-components=N and --no-same-owner. For anything else, run tar as a command.',
      )
    }
  }
  return options
}

/** A pattern that names a folder takes what it holds, too. As with tar, an excluded name counts at any depth. */
function select(entries: ArchiveEntry[], { include, exclude }: Args): ArchiveEntry[] {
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
