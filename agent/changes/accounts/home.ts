// What usermod does to a home by itself.
import type { ChangeOf } from '#protocol/change.ts'
import type { Host } from '../../api/host.ts'
import { readUser } from '../../os/accounts.ts'
import { walk } from '../../os/files.ts'

export function movesOf({ name, to, moveHome }: ChangeOf<'user'>, { files }: Host): ChangeOf<'move'>[] {
  const home = readUser(files, name)?.home
  const isDue = moveHome && home && to?.home && to.home !== home && files.lstat(home)
  return isDue ? [{ kind: 'move', path: home, to: to.home! }] : []
}

/** New ids go to the files that have the old ones, if the home is the user's own. It has been moved by then. */
export function reownsOf({ name, to = {} }: ChangeOf<'user'>, { files }: Host): ChangeOf<'attributes'>[] {
  const now = readUser(files, name)
  if (!now) return []
  const { uid = now.uid, gid = now.gid, home = now.home } = to
  if ((uid === now.uid && gid === now.gid) || ![now.uid, uid].includes(files.stat(home)?.uid ?? -1)) return []
  return [...walk(files, files.realpath(home))].flatMap(([path, info]) => {
    const ids = { uid: info.uid === now.uid ? uid : info.uid, gid: info.gid === now.gid ? gid : info.gid }
    return ids.uid === info.uid && ids.gid === info.gid ? [] : [{ kind: 'attributes' as const, path, ...ids }]
  })
}
