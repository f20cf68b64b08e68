// What roles, and the tasks in them, are called.
import { basename } from 'node:path'
import { unique } from '#lib/data.ts'
import type { PlayItem, Role } from './model.ts'

export function fullName({ collection, name }: Role): string {
  return collection ? `${collection}.${name}` : name
}

/** What `notify` and `--start-at-task` may call it. The first is the one that is shown. */
export function namesOf({ keywords }: PlayItem, name: string): [string, ...string[]] {
  const role = keywords.roles.at(-1)
  if (!role) return [name]
  const shorter = unique([role.name, basename(role.dir)]).map((prefix) => `${prefix} : ${name}`)
  return [`${fullName(role)} : ${name}`, name, ...shorter]
}
