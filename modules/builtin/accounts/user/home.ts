import { basename, dirname } from 'node:path'
import type { Files, Host } from '#agent/api/host.ts'
import { readDefaults } from '#agent/os/accounts.ts'
import { walk } from '#agent/os/files.ts'
import { failure, refuse } from '#lib/errors.ts'
import type { FileChange, UserFields } from '#protocol/change.ts'
import { makeFolders } from '../../files/attributes.ts'

type Owner = Pick<UserFields, 'uid' | 'gid' | 'home'>

/** The folders above a home that is missing, and the home itself as a copy of the skeleton. */
export function newHome(host: Host, { uid, gid, home }: Owner, from: { skeleton?: string; umask?: string }) {
  const { files } = host
  if (!home || files.lstat(home)) return { parents: [], copy: [] }
  const { HOME_MODE, UMASK = '022' } = readDefaults(files)
  const mode = HOME_MODE ? parseInt(HOME_MODE, 8) : 0o777 & ~parseInt(from.umask ?? UMASK, 8)
  const [top, skeleton] = [files.realpath(home), files.realpath(from.skeleton ?? '/etc/skel')]
  const copies = [...walk(files, skeleton)].slice(1).flatMap(([source, info]): FileChange[] => {
    const own = { path: top + source.slice(skeleton.length), uid, gid }
    if (info.type === 'directory') return [{ kind: 'mkdir', ...own, mode: info.mode }]
    if (info.type === 'link') return [{ kind: 'link', ...own, target: info.target! }]
    if (info.type === 'other') return []
    return [{ kind: 'write', ...own, mode: info.mode, content: files.read(source)!, replaceLink: true }]
  })
  const copy: FileChange[] = [{ kind: 'mkdir', path: top, uid, gid, mode }, ...copies]
  return { parents: makeFolders(host, dirname(top)), copy }
}

/** What `userdel -r` takes. Where it would remove the user and then fail, this fails first. */
export function removalsOf(files: Files, name: string, { uid, home }: Owner, force: boolean): FileChange[] {
  const paths = [home, mailboxOf(files, name)].filter((path) => path && files.lstat(path))
  const foreign = force ? undefined : paths.find((path) => files.stat(path)?.uid !== uid)
  if (foreign)
    throw failure(`${foreign} is not owned by ${name}, so nothing was removed.`, 'Leave out `remove`, or set `force`.')
  // System accounts have homes such as /bin and /usr/sbin.
  if (uid !== 0 && paths.includes(home) && files.stat(home)?.uid === 0 && basename(home) !== name)
    refuse(`${home} belongs to root, and is not named after ${name}`, 'Leave out `remove`; nothing was removed.')
  return paths.map((path) => ({ kind: 'remove', path }))
}

export function mailboxOf(files: Files, name: string): string {
  return `${readDefaults(files).MAIL_DIR ?? '/var/mail'}/${name}`
}
