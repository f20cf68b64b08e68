import type { Files } from '#agent/api/host.ts'
import type { Change, Host, Planner, PlannerArgs } from '#agent/api/plan.ts'
import { showUnit, systemctl, unitStates } from '#agent/os/systemd.ts'
import { badArguments, failure } from '#lib/errors.ts'
import type * as specs from './spec.ts'

type Args = PlannerArgs<typeof specs.systemd>
type Status = Record<string, string>

const UNIT_FOLDERS = ['/etc/systemd', '/run/systemd', '/usr/lib/systemd', '/lib/systemd']
/** Such units have nothing to enable or disable. */
const FIXED = ['static', 'generated', 'transient']

export const systemd: Planner<typeof specs.systemd> = async (args, host) => {
  const { name, state, enabled, scope } = args
  validate(args)
  const given = [scope !== 'system' && `--${scope}`, args.no_block && '--no-block', args.force && '--force'].filter(
    (flag) => flag !== false,
  )
  const flags = given.length > 0 ? given : undefined
  const reloads: Change[] = []
  if (args.daemon_reload) reloads.push({ kind: 'unit', action: 'daemon-reload', flags })
  if (args.daemon_reexec) reloads.push({ kind: 'unit', action: 'daemon-reexec', flags })
  if (!name) return { changes: reloads, result: { changed: false, name: null, status: {} } }

  const status = await statusOf(name, args, host)
  if ((state || enabled !== undefined) && status.LoadState === 'not-found' && !hasUnitFile(host.files, name, scope)) {
    throw failure(
      `Could not find the requested service ${name}: host`,
      'Check the name against `systemctl list-unit-files`.',
    )
  }
  const actions = [maskAction(args, status), enableAction(args, status), stateAction(args, status)] as const
  const changes = actions.flatMap((action): Change[] => (action ? [{ kind: 'unit', action, name, flags }] : []))
  return {
    changes: [...reloads, ...changes],
    result: {
      // As in Ansible, a reload of systemd is not a change.
      ...(reloads.length > 0 && { changed: changes.length > 0 }),
      name,
      status: scope === 'global' ? {} : status,
      ...(enabled !== undefined && { enabled }),
      ...(state && { state: state === 'stopped' ? 'stopped' : 'started' }),
    },
  }
}

function validate({ name, state, enabled, masked, scope }: Args): void {
  if (!name && (state ?? enabled ?? masked) !== undefined) {
    throw badArguments('The task does not say which unit it is about', 'Give `name`.')
  }
  if (state && scope === 'global') {
    throw badArguments('A unit cannot be started or stopped for every user', 'Use `scope: user`, as that user.')
  }
  if (name && /^-|[*?[]/.test(name)) {
    throw badArguments(`${name} is not the name of one unit`, 'Loop over the names in place of a pattern.')
  }
}

async function statusOf(name: string, { scope, unread }: Args, host: Host): Promise<Status> {
  if (scope === 'system') return (unread ? unitStates : showUnit)(host, name)
  if (scope === 'user') return showUnit(host, name, ['--user'])
  // No manager runs for all users, so there are only the unit's files to ask about.
  const UnitFileState = (await host.query(systemctl(host, ['is-enabled', '--', name], ['--global']).argv)).stdout.trim()
  return { UnitFileState, LoadState: UnitFileState || 'not-found' }
}

/** A file that systemd has not read yet, or that exists only in a preview. */
function hasUnitFile(files: Files, name: string, scope: Args['scope']): boolean {
  const names = [name, `${name}.service`].map((file) => file.replace(/@.*\./, '@.'))
  const folders = UNIT_FOLDERS.map((folder) => `${folder}/${scope === 'system' ? scope : 'user'}`)
  if (scope === 'user') folders.push('~/.config/systemd/user')
  return folders.some((folder) => names.some((file) => files.stat(`${folder}/${file}`)))
}

function maskAction({ masked }: Args, status: Status) {
  if (masked === undefined || masked === (status.LoadState === 'masked')) return undefined
  return masked ? 'mask' : 'unmask'
}

function enableAction({ enabled }: Args, { UnitFileState = '' }: Status) {
  if (enabled === undefined || FIXED.includes(UnitFileState)) return undefined
  if (enabled === (UnitFileState === 'enabled')) return undefined
  return enabled ? 'enable' : 'disable'
}

function stateAction({ state }: Args, { ActiveState = '' }: Status) {
  const running = ['active', 'activating', 'reloading'].includes(ActiveState)
  if (state === undefined) return undefined
  if (state === 'stopped') return running || ActiveState === 'deactivating' ? 'stop' : undefined
  if (!running) return 'start'
  if (state === 'started') return undefined
  return state === 'restarted' ? 'restart' : 'reload'
}
