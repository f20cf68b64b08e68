import type { Change, Host, PlannerArgs } from '#agent/api/plan.ts'
import { readDefaults, userOf } from '#agent/os/accounts.ts'
import { lookUpGroup } from '#agent/os/users.ts'
import type { FileChange, UserFields } from '#protocol/change.ts'
import { nextId } from '../ids.ts'
import { overrides } from '../tools.ts'
import { mailboxOf, newHome } from './home.ts'
import type * as specs from './spec.ts'

type Args = PlannerArgs<typeof specs.user>

/** useradd is told only what the task says. The rest is worked out here as it will, for a preview and a rollback. */
export async function addUser(args: Args, to: Partial<UserFields>, join: string[], host: Host): Promise<Change[]> {
  const { name, system, create_home: createHome, umask } = args
  const { files } = host
  const [login, defaults] = [readDefaults(files), readDefaults(files, '/etc/default/useradd')]
  const hasNamesake = to.gid === undefined && (await lookUpGroup(host, name)) !== undefined
  const ownGroup = to.gid === undefined && !hasNamesake && login.USERGROUPS_ENAB === 'yes'
  const uid = to.uid ?? nextId(files, 'UID', { system, min: args.uid_min, max: args.uid_max })
  const gid = ownGroup
    ? nextId(files, 'GID', { system, preferred: uid })
    : (to.gid ?? (await lookUpGroup(host, defaults.GROUP ?? 100))?.gid ?? 100)
  const ages = system ? [] : [login.PASS_MIN_DAYS, login.PASS_MAX_DAYS, login.PASS_WARN_AGE, defaults.INACTIVE]
  const added = userOf(
    [
      name,
      'x',
      String(uid),
      String(gid),
      '',
      to.home ?? `${defaults.HOME ?? '/home'}/${name}`,
      defaults.SHELL ?? '/bin/sh',
    ],
    [name, '!', String(Math.floor(Date.now() / 86_400_000)), ...ages.map((days) => days ?? '')],
  )

  const skeleton = args.skeleton ?? defaults.SKEL
  const { parents, copy } = createHome ? newHome(host, added, { skeleton, umask }) : { parents: [], copy: [] }
  const mailbox: FileChange = { kind: 'write', path: mailboxOf(files, name), content: '', uid, mode: 0o660 }
  const getsMailbox = defaults.CREATE_MAIL_SPOOL === 'yes' && !system && !files.lstat(mailbox.path)
  const options = [
    ...(createHome ? ['-m', ...(args.skeleton ? ['-k', args.skeleton] : []), ...overrides({ UMASK: umask })] : ['-M']),
    ...(system ? ['-r'] : []),
    ...(hasNamesake ? ['-N'] : []),
    ...(args.seuser ? ['-Z', args.seuser] : []),
    ...overrides({ UID_MIN: args.uid_min, UID_MAX: args.uid_max }),
  ]
  const assumes = [...copy, ...(getsMailbox ? [mailbox] : [])]
  const why = copy.length > 0 ? `with the home ${added.home}` : undefined
  return [
    ...parents,
    { kind: 'user', name, to, added, join, ownGroup, nonUnique: args.non_unique, options, assumes, why },
  ]
}
