import { dirname, join } from 'node:path'
import type { Change, Host, Plan, Planner, PlannerArgs } from '#agent/api/plan.ts'
import { entryPath } from '#agent/os/files.ts'
import { sha256 } from '#lib/data.ts'
import { badArguments, failure } from '#lib/errors.ts'
import { hashContent, hashPieces, WINDOW, type Content } from '#lib/pieces.ts'
import { attributeChanges, attributesFor, makeFolders, requireFolder, wantedBy, type Wanted } from '../attributes.ts'
import { digest, pathFacts } from '../describe.ts'
import { withMarks } from '../marks.ts'
import { expandPath, readFile, readPieces } from '../paths.ts'
import { writeFile, type Written } from '../write-file.ts'
import { offerFromHost, type Source } from './source.ts'
import type * as specs from './spec.ts'
import type { Offer } from './spec.ts'

/** Without an offer from the controller, `src` is on the host. An offer without a name is `content`. */
type Args = PlannerArgs<typeof specs.copy>
type FileOffer = Extract<Offer, { type: 'file' }>

interface Copying {
  args: Args
  host: Host
  source: Source
  /** For the folders that are made. */
  folders: Wanted
  /** The paths that have been dealt with. */
  placed: string[]
}

export const copy: Planner<typeof specs.copy> = async (args, host) => {
  const source = args.offer
    ? { offer: args.offer, load: host.body, stream: host.stream }
    : await offerFromHost(host, args)
  const { offer } = source
  const folders = await wantedBy({ ...args, mode: args.directory_mode }, host)
  const copying: Copying = { args, host, source, folders, placed: [] }
  const dest = expandPath(host, args.dest)
  const plan = await (offer.type === 'file' ? copyFile(copying, offer, dest) : copyFolder(copying, offer, dest))
  return { ...plan, changes: await withMarks(host, args, copying.placed, plan.changes ?? []) }
}

async function copyFile(copying: Copying, offer: FileOffer, given: string): Promise<Plan> {
  const { args, host } = copying
  const intoFolder = given.endsWith('/') || host.files.stat(given)?.type === 'directory'
  if (intoFolder && !offer.name) throw badArguments('`content` needs a file as `dest`, not a folder.', 'Name the file.')
  let dest = intoFolder ? join(given, offer.name) : given
  if (args.follow && host.files.lstat(dest)?.type === 'link') dest = host.files.realpath(dest)
  if (!args.force && host.files.stat(dest)) return { result: { dest, src: args.src } }

  const path = entryPath(host.files, dest)
  if (!intoFolder) requireFolder(host, dirname(path))
  const folders = makeFolders(host, dirname(path), copying.folders)
  const { changes, backupFile, checksums } = await placeFile(copying, offer, path, modeFor(args, offer))
  const { sha1: checksum, md5: md5sum } = checksums()
  if (args.checksum && args.checksum !== checksum) {
    throw failure(`The source has the checksum ${checksum}, not ${args.checksum}.`, 'Check the source file.')
  }
  const result = { dest, path: dest, src: args.src, checksum, md5sum, backup_file: backupFile }
  return { changes: [...folders, ...changes], result: async () => ({ ...result, ...(await pathFacts(host, path)) }) }
}

async function copyFolder(copying: Copying, offer: Offer, dest: string): Promise<Plan> {
  const { args, host } = copying
  const path = entryPath(host.files, join(dest, offer.name))
  const changes = await placeTree(copying, offer, path, true)
  if (!host.files.stat(path)) changes.unshift(...makeFolders(host, dirname(path), copying.folders))
  const shown = join(dest, (!args.offer && offer.name) || '/')
  return { changes, result: async () => ({ dest: shown, src: args.src, ...(await pathFacts(host, shown)) }) }
}

async function placeTree(copying: Copying, offer: Offer, path: string, isTop = false): Promise<Change[]> {
  const { args, host, folders } = copying
  const present = offer.type === 'directory' ? host.files.stat(path) : host.files.lstat(path)
  if (present && (present.type === 'directory') !== (offer.type === 'directory')) {
    throw failure(`${path} is a ${present.type}, and its source is a ${offer.type}.`, 'Remove it first.')
  }
  if (offer.type !== 'directory' && present && !args.force) return []
  if (offer.type === 'link') {
    const { uid, gid } = folders
    return present?.target === offer.target ? [] : [{ kind: 'link', path, target: offer.target, uid, gid }]
  }
  // Within a folder that is copied on the host, what is new takes the source's mode, and `mode` is the top folder's.
  const inherited = args.offer || present ? undefined : offer.mode.toString(8)
  if (offer.type === 'file') {
    return (await placeFile(copying, offer, path, args.offer ? modeFor(args, offer) : inherited)).changes
  }
  const topMode = isTop && !args.offer ? modeFor(args, offer) : undefined
  const wanted = { ...folders, mode: topMode ?? folders.mode ?? inherited }
  const real = host.files.realpath(path)
  const changes: Change[] = []
  if (offer.name || !args.offer) copying.placed.push(real)
  if (!present) changes.push({ kind: 'mkdir', path: real, ...attributesFor(wanted, { type: 'directory' }) })
  else if (offer.name || !args.offer) changes.push(...attributeChanges(real, present, wanted))
  for (const child of offer.children) changes.push(...(await placeTree(copying, child, join(real, child.name))))
  return changes
}

async function placeFile(
  { args, host, source, folders, placed }: Copying,
  { body, secret }: FileOffer,
  path: string,
  mode: string | undefined,
): Promise<Written & { checksums: () => { sha1: string; md5: string } }> {
  placed.push(path)
  const wanted = { ...folders, mode }
  const present = host.files.lstat(path)
  const isComparable = present && present.type !== 'link' && (present.type !== 'file' || present.size === body.size)
  const keep = () => ({ changes: attributeChanges(path, present!, wanted) })
  const write = async (content: Buffer | Content) => {
    const isLarge = args.backup && (host.files.stat(path)?.size ?? 0) > WINDOW
    const old = isLarge ? await hashContent(readPieces(host, path)) : undefined
    return writeFile(host, path, content, { ...args, wanted, secret, old })
  }
  if ('sha1' in body) {
    const isSame = isComparable && (await hashPieces(readPieces(host, path), 'sha256')).sha256 === body.sha256
    return { ...(isSame ? keep() : await write(source.stream(body))), checksums: () => body }
  }
  const old = isComparable && readFile(host, path)
  const bytes = old && sha256(old) === body.sha256 ? old : await source.load(body)
  const checksums = () => ({ sha1: digest('sha1', bytes), md5: digest('md5', bytes) })
  return { ...(bytes === old ? keep() : await write(bytes)), checksums }
}

function modeFor({ mode }: Args, source: Offer): string | undefined {
  return mode === 'preserve' ? source.mode.toString(8) : mode
}
