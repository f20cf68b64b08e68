import type { Change, Host, Planner, PlannerArgs } from '#agent/api/plan.ts'
import { readGroup } from '#agent/os/accounts.ts'
import { lookUpGroup } from '#agent/os/users.ts'
import { badArguments } from '#lib/errors.ts'
import { nextId, requireUnusedId } from '../ids.ts'
import { inDirectory, outputOf, overrides } from '../tools.ts'
import type * as specs from './spec.ts'

type Args = PlannerArgs<typeof specs.group>

export const group: Planner<typeof specs.group> = async (args, host) => {
  const { name, state, system } = args
  if (args.non_unique && args.gid === undefined) throw badArguments('`non_unique` needs a `gid`.', 'Give one.')
  const readId = async () => {
    const found = args.local ? undefined : await lookUpGroup(host, name)
    return found?.name === name ? found.gid : readGroup(host.files, name)?.gid
  }
  const before = await readId()
  const changes = changesFor(args, before, host)
  if (changes.length > 0 && before !== undefined && !readGroup(host.files, name)) throw inDirectory('group', name)
  return {
    changes,
    result: async (outcomes) => ({
      name,
      state,
      ...outputOf(outcomes),
      ...(state === 'present' && { system, gid: changes.length > 0 ? await readId() : before }),
    }),
  }
}

function changesFor(args: Args, before: number | undefined, { files }: Host): Change[] {
  const { name, gid, system, gid_min: min, gid_max: max, non_unique: nonUnique } = args
  if (args.state === 'absent') return before === undefined ? [] : [{ kind: 'group', name, force: args.force }]
  if (before !== undefined && (gid ?? before) === before) return []
  if (!nonUnique) requireUnusedId(files, 'GID', gid)
  if (before !== undefined) return [{ kind: 'group', name, to: { gid }, nonUnique, why: `gid ${gid}` }]

  const added = {
    gid: gid ?? nextId(files, 'GID', { system, min, max }),
    password: '!',
    members: [],
    administrators: [],
  }
  const options = [...(system ? ['-r'] : []), ...overrides({ GID_MIN: min, GID_MAX: max })]
  return [{ kind: 'group', name, to: gid === undefined ? {} : { gid }, added, nonUnique, options }]
}
