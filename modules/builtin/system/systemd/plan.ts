import type { Files } from '#agent/api/host.ts'
import type { Change, Planner, PlannerArgs } from '#agent/api/plan.ts'
import { showUnit, unitStates } from '#agent/os/systemd.ts'
import { badArguments, failure } from '#lib/errors.ts'
import type * as specs from './spec.ts'

type Args = PlannerArgs<typeof specs.systemd>
type Status = Record<string, string>

const UNIT_FOLDERS = ['/etc/systemd/system', '/run/systemd/system', '/usr/lib/systemd/system', '/lib/systemd/system']
/** Such units have nothing to enable or disable. */
const FIXED = ['static', 'generated', 'transient']

export const systemd: Planner<typeof specs.systemd> = async (args, host) => {
  const { name, state, enabled } = args
  validate(args)
  const reloads: Change[] = []
  if (args.daemon_reload) reloads.push({ kind: 'unit', action: 'daemon-reload' })
  if (args.daemon_reexec) reloads.push({ kind: 'unit', action: 'daemon-reexec' })
  if (!name) return { changes: reloads, result: { changed: false, name: null, status: {} } }

  const status = await (args.unread ? unitStates : showUnit)(host, name)
  if ((state || enabled !== undefined) && status.LoadState === 'not-found' && !hasUnitFile(host.files, name)) {
    throw failure(
      `Could not find the requested service ${name}: host`,
      'Check the name against `systemctl list-unit-files`.',
    )
  }
  const actions = [maskAction(args, status), enableAction(args, status), stateAction(args, status)] as const
  const changes = actions.flatMap((action): Change[] => (action ? [{ kind: 'unit', action, name }] : []))
  return {
    changes: [...reloads, ...changes],
    result: {
      // As in Ansible, a reload of systemd is not a change.
      ...(reloads.length > 0 && { changed: changes.length > 0 }),
      name,
      status,
      ...(enabled !== undefined && { enabled }),
      ...(state && { state: state === 'stopped' ? 'stopped' : 'started' }),
    },
  }
}

function validate({ name, state, enabled, masked, daemon_reload, daemon_reexec }: Args): void {
  const wantsUnit = (state ?? enabled ?? masked) !== undefined
  if (wantsUnit ? !name : !daemon_reload && !daemon_reexec) {
    throw badArguments(
      'The task does not say what to do to which unit',
      'Give `name` with `state`, `enabled` or `masked`; or give `daemon_reload`.',
    )
  }
  if (name && /^-|[*?[]/.test(name)) {
    throw badArguments(`${name} is not the name of one unit`, 'Loop over the names in place of a pattern.')
  }
}

/** A file that systemd has not read yet, or that exists only in a preview. */
function hasUnitFile(files: Files, name: string): boolean {
  const names = [name, `${name}.service`].map((file) => file.replace(/@.*\./, '@.'))
  return UNIT_FOLDERS.some((folder) => names.some((file) => files.stat(`${folder}/${file}`)))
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
