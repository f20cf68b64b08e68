import { basename, dirname, join } from 'node:path'
import type { Host } from '#agent/api/host.ts'
import { lookUpGroup, lookUpUser } from '#agent/os/users.ts'
import { badArchive, type ArchiveEntry } from '#lib/archive.ts'
import { failure } from '#lib/errors.ts'
import type { Attributes, Change } from '#protocol/change.ts'
import { attributeChanges, attributesFor, type Wanted } from '../attributes.ts'
import { isSameFile } from '../links.ts'
import { withMarks, type Marks } from '../marks.ts'
import type { TarOptions } from './options.ts'

interface Options extends TarOptions {
  args: Marks & { unsafe_writes: boolean }
  host: Host
  /** A real path. */
  dest: string
  wanted: Wanted
}

interface Unpacking extends Options {
  /** By path below dest; `.` is dest itself. */
  entries: Map<string, ArchiveEntry>
  /** The real path of each folder that has been dealt with. */
  folders: Map<string, string>
  /** The real paths that get new content. */
  written: Set<string>
  /** The real paths of the entries. */
  placed: string[]
  owners: Map<string, Attributes>
  changes: Change[]
  /** Modes that would have kept the task's user from filling a folder. */
  last: Change[]
}

/** Every change names a real path inside dest, and no folder is ever replaced, so no entry can redirect another. */
export async function planUnpacking(listed: ArchiveEntry[], options: Options): Promise<Change[]> {
  const entries = new Map<string, ArchiveEntry>()
  for (const entry of listed) {
    const name = nameBelowDest(entry.name, options.strip)
    if (name !== undefined) entries.set(name, entry)
  }
  const unpacking: Unpacking = {
    ...options,
    entries,
    folders: new Map(),
    written: new Set(),
    placed: [],
    owners: new Map(),
    changes: [],
    last: [],
  }
  for (const [name, entry] of entries) {
    if (entry.type === 'directory') await placeFolder(unpacking, name)
    else await placeEntry(unpacking, name, entry)
  }
  return withMarks(options.host, options.args, unpacking.placed, [...unpacking.changes, ...unpacking.last.reverse()])
}

/** Undefined if stripping leaves nothing of it. A leading slash is dropped, as tar does. */
function nameBelowDest(name: string, strip: number): string | undefined {
  const parts = name.split('/').filter(Boolean)
  if (parts.includes('..') || name.includes('\0')) throw badArchive(`its entry ${name} would leave the destination`)
  return parts.length > strip ? join(...parts.slice(strip)) : undefined
}

async function placeFolder(unpacking: Unpacking, name: string): Promise<string> {
  const { host, dest, folders, entries } = unpacking
  if (folders.has(name)) return folders.get(name)!
  const entry = entries.get(name)
  if (entry && entry.type !== 'directory') throw badArchive(`it has entries below ${name}, which is not a folder`)
  const given = name === '.' ? dest : join(await placeFolder(unpacking, dirname(name)), basename(name))
  const path = host.files.realpath(given)
  if (!join(path, '/').startsWith(join(dest, '/'))) {
    throw failure(`${given} is a link that leads out of ${dest}.`, 'Remove the link, or unpack where it leads.')
  }
  const present = host.files.stat(given)
  if (present?.type !== 'directory' && host.files.lstat(given)) throw inTheWay(given)

  let wanted = impliedFolder(unpacking, name)
  if (entry) {
    wanted = present && unpacking.keepFolders ? unpacking.wanted : await wantedFor(unpacking, entry)
    unpacking.placed.push(path)
  }
  if (present) unpacking.changes.push(...attributeChanges(path, present, wanted))
  else {
    const attributes = attributesFor(wanted, { type: 'directory' })
    const open = { ...attributes, mode: attributes.mode === undefined ? undefined : attributes.mode | 0o700 }
    unpacking.changes.push({ kind: 'mkdir', path, ...open })
    unpacking.last.push(...attributeChanges(path, { type: 'directory', ...open }, wanted))
  }
  folders.set(name, path)
  return path
}

async function placeEntry(unpacking: Unpacking, name: string, entry: ArchiveEntry): Promise<void> {
  const { host, changes, written, keep } = unpacking
  if (entry.type === 'other') throw badArchive(`its entry ${entry.name} is a device, a pipe or a sparse file`)
  const path = join(await placeFolder(unpacking, dirname(name)), basename(name))
  const present = host.files.lstat(path)
  if (present?.type === 'directory' || present?.type === 'other') throw inTheWay(path)
  unpacking.placed.push(path)
  if (present && (keep === 'all' || (keep === 'newer' && present.modified >= entry.modified * 1000))) {
    changes.push(...attributeChanges(path, present, unpacking.wanted))
    return
  }
  if (entry.type === 'hard') {
    const target = await hardTargetOf(unpacking, entry)
    const source = written.has(target) ? undefined : host.files.lstat(target)
    if (!source || !isSameFile(source, present)) changes.push({ kind: 'link', path, target, hard: true })
    return
  }
  const wanted = await wantedFor(unpacking, entry)
  const { content, target } = entry
  const isSame =
    entry.type === 'link'
      ? present?.target === target
      : present?.type === 'file' && present.size === content.length && host.files.read(path)!.equals(content)
  if (isSame) changes.push(...attributeChanges(path, present!, wanted))
  else if (entry.type === 'link') changes.push({ kind: 'link', path, target, uid: wanted.uid, gid: wanted.gid })
  else {
    const how = { replaceLink: true, inPlace: unpacking.args.unsafe_writes || undefined }
    changes.push({ kind: 'write', path, content, ...how, ...attributesFor(wanted, { type: 'file' }) })
    written.add(path)
    // With the time of unpacking, it would pass for newer than the next archive's.
    const times = { access: entry.modified, modify: entry.modified }
    if (keep === 'newer') changes.push({ kind: 'attributes', path, times })
  }
}

async function hardTargetOf(unpacking: Unpacking, link: ArchiveEntry): Promise<string> {
  const name = nameBelowDest(link.target, unpacking.strip) ?? ''
  if (unpacking.entries.get(name)?.type !== 'file')
    throw badArchive(`${link.name} is a hard link to what is not unpacked`)
  return join(await placeFolder(unpacking, dirname(name)), basename(name))
}

/** As tar has it: root gets the archive's owners and exact modes, and anyone else their own, within the umask. */
async function wantedFor(unpacking: Unpacking, { type, mode, owner }: ArchiveEntry): Promise<Wanted> {
  const isRoot = unpacking.host.user.uid === 0
  const { wanted, keepOwners, exactModes = isRoot } = unpacking
  const stored = mode === undefined || exactModes || !owner ? mode : mode & 0o777 & ~process.umask()
  const ids = owner && isRoot && keepOwners ? await idsOf(unpacking, owner) : {}
  const bits = attributesFor(wanted, { type: type === 'directory' ? type : 'file', mode: stored }).mode ?? stored
  return { mode: bits?.toString(8), uid: wanted.uid ?? ids.uid, gid: wanted.gid ?? ids.gid }
}

/** A folder without an entry gets the task's settings only if it is directly in dest, as with Ansible. */
function impliedFolder({ wanted }: Unpacking, name: string): Wanted {
  return name === '.' || name.includes('/') ? {} : wanted
}

async function idsOf({ host, owners }: Unpacking, owner: NonNullable<ArchiveEntry['owner']>): Promise<Attributes> {
  const key = JSON.stringify(owner)
  if (!owners.has(key)) {
    const user = owner.user ? await lookUpUser(host, owner.user) : undefined
    const group = owner.group ? await lookUpGroup(host, owner.group) : undefined
    owners.set(key, { uid: (user ?? owner).uid, gid: (group ?? owner).gid })
  }
  return owners.get(key)!
}

function inTheWay(path: string) {
  return failure(`${path} is of another type than its entry in the archive.`, 'Remove it first, or exclude the entry.')
}
