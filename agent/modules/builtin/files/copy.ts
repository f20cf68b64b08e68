import { dirname, join } from 'node:path'
import type { Change } from '../../../../protocol/change.ts'
import { sha256 } from '../../../../protocol/data.ts'
import type { Body } from '../../../../protocol/messages.ts'
import type { Offer, copy as spec } from '../../../../protocol/modules/files/transfer.ts'
import type { ArgsOf } from '../../../../protocol/modules/spec.ts'
import { entryPath } from '../../../host/files.ts'
import type { Host } from '../../../host/host.ts'
import type { Plan, Planner } from '../../module.ts'
import { attributeChanges, attributesFor, makeFolders, requireFolder, wantedBy, type Wanted } from './attributes.ts'
import { offerFromHost } from './copy-source.ts'
import { digest, pathFacts } from './describe.ts'
import { badArguments, failure } from './failure.ts'
import { expandPath, readFile } from './paths.ts'
import { writeFile, type Written } from './write-file.ts'

/** Without an offer from the controller, `src` is on the host. An offer without a name is `content`. */
type Args = ArgsOf<typeof spec> & { offer?: Offer }
type FileOffer = Extract<Offer, { type: 'file' }>

interface Copying {
  args: Args
  host: Host
  load: (body: Body) => Buffer | Promise<Buffer>
  /** For the folders that are made. */
  folders: Wanted
}

export const copy: Planner<Args> = async (args, host) => {
  const { offer, load } = args.offer ? { offer: args.offer, load: host.body } : offerFromHost(host, args)
  const copying = { args, host, load, folders: await wantedBy({ ...args, mode: args.directory_mode }, host) }
  const dest = expandPath(host, args.dest)
  return offer.type === 'file' ? copyFile(copying, offer, dest) : copyFolder(copying, offer, dest)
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
  const { changes, backupFile, bytes } = await placeFile(copying, offer, path, modeFor(args, offer))
  const checksum = digest('sha1', bytes)
  if (args.checksum && args.checksum !== checksum) {
    throw failure(`The source has the checksum ${checksum}, not ${args.checksum}.`, 'Check the source file.')
  }
  const result = { dest, path: dest, src: args.src, checksum, md5sum: digest('md5', bytes), backup_file: backupFile }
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
  if (!present) changes.push({ kind: 'mkdir', path: real, ...attributesFor(wanted, { type: 'directory' }) })
  else if (offer.name || !args.offer) changes.push(...attributeChanges(real, present, wanted))
  for (const child of offer.children) changes.push(...(await placeTree(copying, child, join(real, child.name))))
  return changes
}

async function placeFile(
  { args, host, load, folders }: Copying,
  { body, secret }: FileOffer,
  path: string,
  mode: string | undefined,
): Promise<Written & { bytes: Buffer }> {
  const wanted = { ...folders, mode }
  const present = host.files.lstat(path)
  const isComparable = present && present.type !== 'link'
  const old = isComparable && (present.type !== 'file' || present.size === body.size) && readFile(host, path)
  if (old && sha256(old) === body.sha256) return { changes: attributeChanges(path, present, wanted), bytes: old }
  const bytes = await load(body)
  return { ...writeFile(host, path, bytes, { ...args, wanted, secret }), bytes }
}

function modeFor({ mode }: Args, source: Offer): string | undefined {
  return mode === 'preserve' ? source.mode.toString(8) : mode
}
