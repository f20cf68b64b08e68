import type { Change, Host, Planner, PlannerArgs } from '#agent/api/plan.ts'
import { differing, groupsOf, readUser, userOf } from '#agent/os/accounts.ts'
import { lookUp, namesIn } from '#agent/os/users.ts'
import { unique } from '#lib/data.ts'
import { badArguments, failure } from '#lib/errors.ts'
import type { UserFields } from '#protocol/change.ts'
import { expandPath } from '../../files/paths.ts'
import { requireUnusedId } from '../ids.ts'
import { inDirectory, outputOf } from '../tools.ts'
import { newHome, removalsOf } from './home.ts'
import { addUser } from './new-user.ts'
import type * as specs from './spec.ts'
import { planSshKey } from './ssh-key.ts'

type Args = PlannerArgs<typeof specs.user>

/** The forms that crypt(3) writes, locked or not, and the marks of an account without a password. */
const HASH = /^[!*]*(?:\$[^$]+\$.*\$[\w./=]{22,})?$/

export const userSshKey = planSshKey

export const user: Planner<typeof specs.user> = async (args, host) => {
  const { name, state, force, remove } = args
  const now = await findUser(args, host)
  if (state === 'absent') {
    if (!now) return { result: { name, state } }
    if (!readUser(host.files, name)) throw inDirectory('user', name)
    const assumes = remove ? removalsOf(host.files, name, now, force) : []
    const why = assumes.length > 0 ? `with ${assumes.map(({ path }) => path).join(' and ')}` : undefined
    return {
      changes: [{ kind: 'user', name, force, options: remove ? ['-r'] : [], assumes, why }],
      result: (outcomes) => ({ name, state, force, remove, ...outputOf(outcomes) }),
    }
  }

  const wanted = await wantedFields(args, now, host)
  const to = differing(wanted, now ?? ({} as UserFields))
  if (!args.non_unique) requireUnusedId(host.files, 'UID', to.uid)
  const memberships = await membershipChanges(args, host)
  const changes = now ? changeUser(args, now, to, memberships, host) : await addUser(args, to, memberships.join, host)
  return {
    changes,
    warnings: warningsFor(args, now),
    async result(outcomes) {
      const { uid, gid, comment, home, shell } = (await findUser(args, host))!
      const { append, move_home, system, create_home } = args
      return {
        name,
        state,
        uid,
        group: gid,
        comment,
        home,
        shell,
        groups: args.groups?.join(),
        ...(now ? { append, move_home } : { system, create_home }),
        ...(args.password !== undefined && { password: 'NOT_LOGGING_PASSWORD' }),
        ...outputOf(outcomes),
      }
    },
  }
}

async function findUser({ name, local }: Args, host: Host): Promise<UserFields | undefined> {
  const own = readUser(host.files, name)
  const entry = own || local ? undefined : await lookUp(host, 'passwd', name)
  return entry?.[0] === name ? userOf(entry) : own
}

async function wantedFields(args: Args, now: UserFields | undefined, host: Host): Promise<Partial<UserFields>> {
  const { expires, home, shell } = args
  if (home !== undefined && !expandPath(host, home).startsWith('/'))
    throw badArguments(`The home ${home} is not an absolute path.`, 'Start it with a slash.')
  return {
    uid: args.uid,
    gid: args.group === undefined ? undefined : Number((await requireGroup(host, args.group))[2]),
    comment: args.comment,
    home: home && expandPath(host, home),
    shell: shell && expandPath(host, shell),
    password: wantedPassword(args, now?.password),
    minAge: args.password_expire_min,
    maxAge: args.password_expire_max,
    warning: args.password_expire_warn,
    inactivity: args.password_expire_account_disable,
    expiry: expires === undefined ? undefined : Math.max(-1, Math.floor(expires / 86_400)),
  }
}

function wantedPassword({ password, password_lock: lock, update_password }: Args, now: string | undefined) {
  // The message must not quote it.
  if (/[:\r\n]/.test(password ?? '')) throw badArguments('`password` has a colon or a line end.', 'Give only its hash.')
  const unlocked = (hash: string) => hash.replace(/^!+/, '')
  const isDue = (given: string) =>
    now === undefined || (update_password === 'always' && unlocked(given) !== unlocked(now))
  if (password !== undefined && isDue(password)) return lock ? `!${password}` : password
  if (now === undefined || lock === undefined) return undefined
  if (lock) return now.startsWith('!') ? now : `!${now}`
  // To unlock an account that has no password would let anyone in.
  return unlocked(now) ? unlocked(now) : now
}

async function membershipChanges({ name, groups, append }: Args, host: Host) {
  if (!groups) return { join: [], leave: [] }
  const entries: string[][] = []
  for (const group of namesIn(groups.join())) entries.push(await requireGroup(host, group.trim()))
  const isListed = (group: string) => entries.some(([listed]) => listed === group)
  return {
    join: unique(entries.flatMap(([group, , , members]) => (namesIn(members).includes(name) ? [] : group!))),
    leave: append ? [] : groupsOf(host.files, name).filter((group) => !isListed(group)),
  }
}

async function requireGroup(host: Host, nameOrId: string): Promise<string[]> {
  const entry = await lookUp(host, 'group', nameOrId)
  if (entry) return entry
  throw failure(`Group ${nameOrId} does not exist`, 'Add it first, with the group module.')
}

function changeUser(
  args: Args,
  now: UserFields,
  to: Partial<UserFields>,
  { join, leave }: Record<'join' | 'leave', string[]>,
  host: Host,
): Change[] {
  const { name, skeleton } = args
  const fields = Object.keys(to)
  if (fields.length > 0 && !readUser(host.files, name)) throw inDirectory('user', name)
  const moveHome = args.move_home && to.home !== undefined && host.files.lstat(now.home) !== undefined
  const home = args.create_home || moveHome ? newHome(host, { ...now, ...to }, { skeleton }) : { parents: [], copy: [] }
  const why = [
    ...fields.map((field) => field.replace(/[A-Z]/, (letter) => ` ${letter.toLowerCase()}`)),
    ...join.map((group) => `join ${group}`),
    ...leave.map((group) => `leave ${group}`),
  ].join(', ')
  const account: Change[] = why
    ? [{ kind: 'user', name, to, join, leave, moveHome, nonUnique: args.non_unique, why }]
    : []
  return [...home.parents, ...account, ...(moveHome ? [] : home.copy)]
}

function warningsFor({ name, password, password_lock, append, groups }: Args, now: UserFields | undefined): string[] {
  const staysLocked = password_lock === false && password === undefined && /^!+$/.test(now?.password ?? '')
  return [
    ...(HASH.test(password ?? '') ? [] : ['`password` does not look like a hash. Make one with `password_hash`.']),
    ...(staysLocked ? [`${name} stays locked, since it has no password.`] : []),
    ...(append && !groups ? ['`append` has no effect without `groups`.'] : []),
  ]
}
