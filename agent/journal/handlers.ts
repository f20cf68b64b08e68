// Finds the handler of each kind of change. Those of accounts and the cluster are loaded when a plan or a journal first has one.
import type { Change } from '#protocol/change.ts'
import { attributes, link, mkdir, remove, write } from '../changes/files.ts'
import type { ChangeHandler } from '../changes/handler.ts'
import { mount } from '../changes/mount.ts'
import { move } from '../changes/move.ts'
import { command, http, unit, unmount } from '../changes/system.ts'

const handlers = { write, mkdir, attributes, link, remove, move, unit, command, mount, unmount, http }

export async function loadClusterAccess() {
  const access = await import('../cluster-changes/cluster-access.ts')
  Object.assign(handlers, access.clusterHandlers)
  return access
}

export async function loadHandlers(changes: Change[]): Promise<void> {
  if (changes.some(({ kind }) => ['user', 'group', 'crontab'].includes(kind)))
    Object.assign(handlers, (await import('../changes/accounts/account-changes.ts')).accountHandlers)
  if (changes.some(({ kind }) => !Object.hasOwn(handlers, kind))) await loadClusterAccess()
}

export function handlerFor({ kind }: Change): ChangeHandler {
  return handlers[kind as keyof typeof handlers] as ChangeHandler
}
