import type { Change, Host, Planner } from '#agent/api/plan.ts'
import { headOfDeb, parseControl, parseRpm } from '#agent/formats/package-file.ts'
import type { Package } from '#agent/formats/packages.ts'
import { withoutQuery } from '#agent/os/web.ts'
import { orUndefined, sha256 } from '#lib/data.ts'
import { failure } from '#lib/errors.ts'
import { expandPath, readPieces } from '../../files/paths.ts'
import { withoutCredentials } from '../../files/request.ts'
import { findPackageManager } from '../../system/programs.ts'
import type { PackageFile } from '../arguments.ts'
import { fetchUrl, isUrl } from '../fetch.ts'
import type * as specs from './spec.ts'

/** Enough of a file for its description, which comes first. */
const HEAD_BYTES = 32 * 2 ** 20

export const packageManager: Planner<typeof specs.packageManager> = (_args, { files }) => ({
  result: { name: findPackageManager(files) },
})

export const openPackageFiles: Planner<typeof specs.openPackageFiles> = async (args, host) => {
  const changes: (Change & { path: string })[] = []
  const packageFiles: PackageFile[] = []
  for (const given of args.sources) {
    const content = isUrl(given) ? await fetchUrl(host, given, args.validate_certs) : undefined
    const source = content ? withoutQuery(withoutCredentials(given)) : given
    const name = `download-${sha256(`${args.forHost} ${given}`).slice(0, 16)}.${args.format}`
    const path = host.files.absolute(content ? `${host.stateDir}/${name}` : expandPath(host, given))
    if (content) changes.push({ kind: 'write', path, content, bookkeeping: true })
    const head = content ?? (await readHead(host, path))
    const found = args.format === 'deb' ? await readDeb(host, head) : orUndefined(() => parseRpm(head))
    if (!found?.name) throw failure(`${source} is not a whole .${args.format} file.`, 'Check where it comes from.')
    packageFiles.push({ ...found, source, path })
  }
  return { changes, result: { packageFiles, downloads: changes.map(({ path }) => path) } }
}

export const discardPackageFiles: Planner<typeof specs.discardPackageFiles> = ({ downloads }) => ({
  changes: downloads.map((path) => ({ kind: 'remove', path, discard: true, bookkeeping: true })),
})

async function readHead(host: Host, path: string): Promise<Buffer> {
  const pieces: Buffer[] = []
  let size = 0
  for await (const piece of readPieces(host, path)) {
    pieces.push(Buffer.from(piece))
    if ((size += piece.length) >= HEAD_BYTES) break
  }
  return Buffer.concat(pieces)
}

/** Through a pipe, since a preview has the file only in memory. */
async function readDeb(host: Host, deb: Buffer): Promise<Package> {
  const stdin = headOfDeb(deb).toString('base64')
  return parseControl((await host.query(['sh', '-c', 'base64 -d | dpkg-deb --field -'], { stdin })).stdout)
}
