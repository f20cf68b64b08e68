import { failure, NodemendError } from '#lib/errors.ts'
import type { ChangeOf, FileChange, GroupFields } from '#protocol/change.ts'
import type { Files } from '../../api/host.ts'
import { differing, readGroup } from '../../os/accounts.ts'
import type { WritableHost } from '../../os/writable-host.ts'
import * as assumed from '../assumed.ts'
import type { ChangeHandler } from '../handler.ts'
import { observeGroup, observeMembership, observeUser, summaryOf } from './states.ts'
import { Tables, usersWithPrimaryGroup } from './tables.ts'
import { optionsOf, Tools } from './tools.ts'

type SetGroup = ChangeOf<'group'>

export const group: ChangeHandler<SetGroup> = {
  live: false,
  summary: summaryOf,
  diff(change, { files }) {
    const show = (fields?: GroupFields) => (fields ? `gid: ${fields.gid}\nmembers: ${fields.members.join(', ')}\n` : '')
    const now = readGroup(files, change.name)
    return { label: `group ${change.name}`, before: show(now), after: show(fieldsAfter(change, now)) }
  },
  check({ name, to, force, onlyEmpty }, { files }) {
    const now = readGroup(files, name)
    if (to || !now) return
    const [primary] = force ? [] : usersWithPrimaryGroup(files, now.gid)
    const member = primary ?? now.members[0]
    if (onlyEmpty && member) {
      throw new NodemendError('conflict', `${member} has been put in group ${name} since the run added it`, {
        hint: `Roll back the later run first, or take ${member} out of the group.`,
      })
    }
    if (primary) throw failure(`${name} is the primary group of ${primary}`, 'Remove that user first, or set `force`.')
  },
  undo: {
    inverse({ name, to, added }, { files }) {
      const now = readGroup(files, name)
      if (!now) return added ? [{ kind: 'group', name, onlyEmpty: true }] : []
      if (!to) return [restoreGroup(name, now)]
      return [{ kind: 'group', name, to: differing(now, { ...now, ...to }), nonUnique: true }]
    },
  },
  observe({ name, to, added }, { files }) {
    const now = readGroup(files, name)
    // groupmod gives the new id to the users whose primary group it is.
    const renumbered = now && to && !added ? usersWithPrimaryGroup(files, now.gid) : []
    return Object.assign(
      observeGroup(files, name),
      ...renumbered.map((user) => observeUser(files, user, ['gid'])),
      ...(now && !to ? now.members : []).map((user) => observeMembership(files, user, name)),
    )
  },
  failsHalfway: true,
  explains: () => true,
  apply: (change, host) => (host.live ? runTools(change, host) : assumed.make(editsOf(change, host.files), host)),
  preview: (change, overlay, host) => assumed.preview(editsOf(change, host.files), overlay, host),
}

export function restoreGroup(name: string, fields: GroupFields): SetGroup {
  return { kind: 'group', name, to: fields, added: fields, nonUnique: true }
}

async function runTools({ name, to, nonUnique, force, onlyMissing, options = [] }: SetGroup, host: WritableHost) {
  const tools = new Tools(host)
  const exists = readGroup(host.files, name) !== undefined
  const withId = (gid?: number) => (gid === undefined ? [] : ['-g', String(gid), ...(nonUnique ? ['-o'] : [])])
  if (!to && exists) await tools.run(['groupdel', ...(force ? ['-f'] : []), '--', name])
  if (!to || (exists && onlyMissing)) return tools.output
  if (!exists) await tools.run(['groupadd', ...withId(to.gid), ...options, '--', name])

  const { gid, password, members, administrators } = differing(to, readGroup(host.files, name)!)
  await tools.alter('groupmod', withId(gid), name)
  await tools.alter('gpasswd', optionsOf({ '-M': members, '-A': administrators }), name)
  if (password !== undefined) await tools.run(['chgpasswd', '-e'], `${name}:${password}\n`)
  return tools.output
}

function fieldsAfter({ to, added, onlyMissing }: SetGroup, now: GroupFields | undefined): GroupFields | undefined {
  if (now && onlyMissing) return now
  const base = now ?? added
  return to && base && { ...base, ...to }
}

function editsOf(change: SetGroup, files: Files): FileChange[] {
  const [tables, now] = [new Tables(files), readGroup(files, change.name)]
  const after = fieldsAfter(change, now)
  tables.putGroup(change.name, after)
  if (now && after) tables.renumberPrimaryGroup(now.gid, after.gid)
  return tables.writes
}
