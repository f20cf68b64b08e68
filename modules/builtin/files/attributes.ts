import { dirname } from 'node:path'
import type { FileInfo, Host } from '#agent/api/host.ts'
import { resolveMode } from '#agent/formats/mode.ts'
import { lookUpGroup, lookUpUser } from '#agent/os/users.ts'
import { badArguments, failure } from '#lib/errors.ts'
import type { Attributes, Change } from '#protocol/change.ts'
import type { ownership } from './arguments.ts'

export type Ownership = Partial<Record<keyof typeof ownership, string>>

/** What a task asks for. The mode is still text, since a symbolic one depends on the path. */
export interface Wanted {
  mode?: string
  uid?: number
  gid?: number
}

type Present = Pick<FileInfo, 'type'> & Attributes

export async function wantedBy({ mode, owner, group }: Ownership, host: Host): Promise<Wanted> {
  if (mode === 'preserve') {
    throw badArguments('`preserve` is a mode only for what is copied.', 'Leave it out to keep the permissions.')
  }
  return {
    mode,
    uid: await lookUpId('user', owner, async (name) => (await lookUpUser(host, name))?.uid),
    gid: await lookUpId('group', group, async (name) => (await lookUpGroup(host, name))?.gid),
  }
}

/** For a path that is about to be written. `present` has no mode if the path is new. */
export function attributesFor({ mode, uid, gid }: Wanted, present: Present): Attributes {
  if (mode === undefined || present.type === 'link') return { uid, gid }
  const isDirectory = present.type === 'directory'
  const umask = process.umask()
  const current = present.mode ?? (isDirectory ? 0o777 : 0o666) & ~umask
  return { mode: resolveMode(mode, { current, isDirectory, umask }), uid, gid }
}

export function attributeChanges(path: string, present: Present, wanted: Wanted): Change[] {
  const attributes = attributesFor(wanted, present)
  const differs = (name: keyof Attributes) => attributes[name] !== undefined && attributes[name] !== present[name]
  return differs('mode') || differs('uid') || differs('gid') ? [{ kind: 'attributes', path, ...attributes }] : []
}

/** Makes a folder and its missing parents. Those that exist are left alone. */
export function makeFolders(host: Host, folder: string, wanted: Wanted = {}): Change[] {
  const path = host.files.realpath(folder)
  const type = host.files.lstat(path)?.type
  if (type === 'directory') return []
  if (type) throw failure(`${path} exists and is not a folder.`, 'Remove it first, or choose another path.')
  const attributes = attributesFor(wanted, { type: 'directory' })
  return [...makeFolders(host, dirname(path), wanted), { kind: 'mkdir', path, ...attributes }]
}

export function requireFolder(host: Host, path: string): void {
  if (host.files.stat(path)?.type === 'directory') return
  throw failure(`The folder ${path} does not exist.`, 'Make it first, with the file module and `state: directory`.')
}

async function lookUpId(kind: string, name: string | undefined, lookUp: (name: string) => Promise<number | undefined>) {
  if (!name) return undefined
  const id = /^\d+$/.test(name) ? Number(name) : await lookUp(name)
  if (id === undefined) throw failure(`The host has no ${kind} ${name}.`, `Add the ${kind} first, or give its number.`)
  return id
}
