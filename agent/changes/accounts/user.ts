import { unique } from '#lib/data.ts'
import { failure } from '#lib/errors.ts'
import type { Change, ChangeOf, FileChange, UserFields } from '#protocol/change.ts'
import type { Files, Host } from '../../api/host.ts'
import { differing, groupsOf, readDefaults, readGroup, readTable, readUser } from '../../os/accounts.ts'
import { refuseMounts } from '../../os/mounts.ts'
import { namesIn } from '../../os/users.ts'
import type { WritableHost } from '../../os/writable-host.ts'
import * as assumed from '../assumed.ts'
import type { ChangeHandler } from '../handler.ts'
import { move } from '../move.ts'
import { restoreGroup } from './group.ts'
import { movesOf, reownsOf } from './home.ts'
import { FIELD_NAMES, fieldsIn, observeGroup, observeMembership, observeUser, showUser, summaryOf } from './states.ts'
import { Tables, usersWithPrimaryGroup } from './tables.ts'
import { optionsOf, Tools } from './tools.ts'

type SetUser = ChangeOf<'user'>

/** With these, useradd adds no home, group, mailbox or subordinate ids of its own accord. */
const NOTHING_MORE = ['-r', '-M', '-N']

export const user: ChangeHandler<SetUser> = {
  live: false,
  summary: summaryOf,
  diff(change, { files }) {
    const now = readUser(files, change.name)
    const after = showUser(fieldsAfter(change, now), groupsAfter(change, files), now)
    return { label: `user ${change.name}`, before: showUser(now, groupsOf(files, change.name)), after }
  },
  check(change, host) {
    const { disk, files } = host
    for (const { kind, path } of change.assumes ?? [])
      if (kind === 'remove') refuseMounts(disk, files.realpath(path), 'remove')
    for (const { path, to } of movesOf(change, host)) {
      refuseMounts(disk, files.realpath(path), 'move')
      if (files.lstat(to)) throw failure(`will not move ${path} to ${to}, which exists`, `Move ${to} away first.`)
    }
  },
  irreversible: ({ assumes }, host) => assumed.irreversible(assumes, host),
  undo: {
    async inverse(change, host, saver) {
      const ofFiles = await assumed.inverse(change.assumes, host, saver)
      return ofFiles && [...inverseOf(change, host), ...ofFiles]
    },
  },
  async observe({ name, to, added, join = [], leave = [], assumes }, host) {
    const { files } = host
    const isWhole = !to || added
    const groups = [...join, ...leave, ...(isWhole ? groupsOf(files, name) : [])]
    return Object.assign(
      observeUser(files, name, fieldsIn(isWhole ? FIELD_NAMES : to)),
      isWhole && observeGroup(files, name),
      ...groups.map((group) => observeMembership(files, name, group)),
      await assumed.observe(assumes, host),
    )
  },
  failsHalfway: true,
  explains: () => true,
  moves: movesOf,
  reowns: reownsOf,
  async apply(change, host) {
    if (host.live) return runTools(change, host)
    for (const each of movesOf(change, host)) move.apply(each, host)
    return assumed.make(editsOf(change, host), host)
  },
  preview(change, overlay, host) {
    for (const each of movesOf(change, host)) move.preview!(each, overlay, host)
    assumed.preview(editsOf(change, host), overlay, host)
  },
}

async function runTools(change: SetUser, host: WritableHost) {
  const { name, to, added, join = [], force, options = [] } = change
  const [tools, { files }] = [new Tools(host), host]
  const exists = readUser(files, name) !== undefined
  if (!to && exists) await tools.run(['userdel', ...(force ? ['-f'] : []), ...options, '--', name])
  if (!to) return tools.output

  const passwdOptions = ({ uid, gid, comment, home, shell }: Partial<UserFields>) => [
    ...optionsOf({ '-u': uid, '-g': gid, '-c': comment, '-d': home, '-s': shell }),
    ...(uid !== undefined && change.nonUnique ? ['-o'] : []),
  ]
  if (added && !exists) {
    const groups = join.length > 0 ? ['-G', join.join()] : []
    await tools.run(['useradd', ...passwdOptions(to), ...groups, ...options, '--', name])
  }
  const due = () => differing(to, readUser(files, name) ?? (to as UserFields))
  const ranges = (option: string, list: string[] = []) =>
    list
      .map((range) => range.split(':').map(Number))
      .flatMap(([first, count]) => [option, `${first}-${first! + count! - 1}`])
  const [groups, before] = [groupsAfter(change, files), groupsOf(files, name)]
  await tools.alter(
    'usermod',
    [
      ...passwdOptions(due()),
      ...(movesOf(change, host).length > 0 ? ['-m'] : []),
      ...(String(groups) === String(before) ? [] : ['-G', groups.join()]),
      ...ranges('--add-subuids', due().subuids),
      ...ranges('--add-subgids', due().subgids),
    ],
    name,
  )
  await setPassword(tools, name, readUser(files, name)?.password, due().password)
  const { lastChange, minAge, maxAge, warning, inactivity, expiry } = due()
  const ages = { '-d': lastChange, '-m': minAge, '-M': maxAge, '-W': warning, '-I': inactivity, '-E': expiry }
  await tools.alter('chage', optionsOf(ages), name)
  return tools.output
}

/** Locking and unlocking leave the day of the last change alone. */
async function setPassword(tools: Tools, name: string, now: string | undefined, wanted: string | undefined) {
  if (wanted === undefined) return
  if (wanted === `!${now}` && !now?.startsWith('!')) await tools.alter('usermod', ['-L'], name)
  else if (wanted && now === `!${wanted}`) await tools.alter('usermod', ['-U'], name)
  else await tools.run(['chpasswd', '-e'], `${name}:${wanted}\n`)
}

function inverseOf(change: SetUser, host: Host): Change[] {
  const { name, to, added, join = [], leave = [], options = [] } = change
  const { files } = host
  const [now, groups, namesake] = [readUser(files, name), groupsOf(files, name), readGroup(files, name)]
  const isPrimary = namesake && namesake.gid === (now ?? to)?.gid
  const keepGroup = isPrimary ? [{ ...restoreGroup(name, namesake), onlyMissing: true, why: 'if userdel took it' }] : []
  if (added && !now) return [{ kind: 'user', name, options: options.filter((option) => option === '-Z') }, ...keepGroup]
  if (to) {
    const fields = now ? differing(now, { ...now, ...to }) : {}
    const lastChange = fields.password === undefined ? fields.lastChange : now?.lastChange
    const memberships = {
      join: leave.filter((group) => groups.includes(group)),
      leave: join.filter((group) => !groups.includes(group)),
    }
    const moveHome = movesOf(change, host).length > 0
    return [{ kind: 'user', name, to: { ...fields, lastChange }, ...memberships, moveHome, nonUnique: true }]
  }
  if (!now) return []
  const administered = readTable(files, 'gshadow').filter((row) => namesIn(row[2]).includes(name))
  return [
    ...keepGroup.map((group) => restoreGroupWithout(name, group)),
    { kind: 'user', name, to: now, added: now, join: groups, nonUnique: true, options: NOTHING_MORE },
    ...administered.map((row): Change => ({ kind: 'group', name: row[0]!, to: { administrators: namesIn(row[2]) } })),
  ]
}

/** The group comes back before its user does, and cannot name that user yet. */
function restoreGroupWithout(name: string, group: ChangeOf<'group'>): Change {
  const others = (names: string[] = []) => names.filter((each) => each !== name)
  return {
    ...group,
    to: { ...group.to, members: others(group.to?.members), administrators: others(group.to?.administrators) },
  }
}

function fieldsAfter({ to, added }: SetUser, now: UserFields | undefined): UserFields | undefined {
  const base = now ?? added
  return to && base && { ...base, ...to }
}

function groupsAfter({ name, join = [], leave = [] }: SetUser, files: Files): string[] {
  return unique([...groupsOf(files, name), ...join]).filter((group) => !leave.includes(group))
}

function editsOf(change: SetUser, host: Host): FileChange[] {
  const { name, to, join = [], leave = [], assumes = [] } = change
  const { files } = host
  const [tables, now] = [new Tables(files), readUser(files, name)]
  const after = fieldsAfter(change, now)
  tables.putUser(name, after)
  if (change.ownGroup) tables.putGroup(name, { gid: after!.gid, password: '!', members: [], administrators: [] })
  if (!to && now && takesItsGroup(change, now, files)) tables.putGroup(name, undefined)
  tables.setMembership(name, join, true)
  tables.setMembership(name, to ? leave : groupsOf(files, name), false)
  return [...tables.writes, ...reownsOf(change, host), ...assumes]
}

function takesItsGroup({ name, force }: SetUser, { gid }: UserFields, files: Files): boolean {
  const group = readGroup(files, name)
  if (group?.gid !== gid || readDefaults(files).USERGROUPS_ENAB !== 'yes') return false
  return [...group.members, ...(force ? [] : usersWithPrimaryGroup(files, gid))].every((each) => each === name)
}
