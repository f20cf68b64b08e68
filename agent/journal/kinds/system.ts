import type { ChangeOf, Command, CommandOutcome } from '../../../protocol/change.ts'
import { shellQuote } from '../../../protocol/data.ts'
import { NodemendError } from '../../../protocol/errors.ts'
import { serviceRuns } from '../../cluster/running-service.ts'
import type { Host } from '../../host/host.ts'
import { mountsBelow } from '../../host/mounts.ts'
import { showUnit } from '../../host/systemd.ts'
import type { Kind, Kinds } from './kind.ts'

type Unit = ChangeOf<'unit'>

const OPPOSITE = {
  start: 'stop',
  stop: 'start',
  enable: 'disable',
  disable: 'enable',
  mask: 'unmask',
  unmask: 'mask',
} as const

const STARTS = ['start', 'restart']

const unit: Kind<Unit> = {
  live: true,
  summary: ({ action, name }) => (name ? `${action} ${name}` : `systemctl ${action}`),
  replayed: ({ action }) => !(action in OPPOSITE),
  undo: {
    inverse: ({ action, name }) => [{ kind: 'unit', action: OPPOSITE[action as keyof typeof OPPOSITE], name: name! }],
  },
  settle: ({ action, name }, host) => (name && STARTS.includes(action) ? [serviceRuns(host, name)] : []),
  async apply({ action, name }, machine) {
    // A unit that the run broke may have used up the starts that systemd allows it.
    if (machine.undoing && name && STARTS.includes(action))
      await machine.run({ argv: ['systemctl', 'reset-failed', '--', name] })
    const outcome = await machine.run({ argv: name ? ['systemctl', action, '--', name] : ['systemctl', action] })
    if (outcome.rc === 0) return
    // A rollback may have removed the unit's file, and what is gone need not be stopped or restarted.
    const gone = machine.undoing && name && (await showUnit(machine, name)).LoadState === 'not-found'
    if (!gone)
      throw failure(`${action} ${name ?? 'systemd'}`, outcome, name && `See \`journalctl -u ${name}\` on the host.`)
  },
}

const command: Kind<ChangeOf<'command'>> = {
  live: true,
  summary: (change) => `run ${lineOf(change)}`,
  irreversible: ({ undo }) => !undo,
  undo: {
    inverse({ undo, inEffect }) {
      if (!undo) return null
      return undo === 'nothing' ? [] : [{ kind: 'command', ...undo, onlyIf: inEffect, repeatable: true }]
    },
  },
  async apply(change, machine) {
    if (change.onlyIf && (await machine.query(change.onlyIf)).rc !== 0) return undefined
    for (const folder of change.empties ?? []) refuseMountsInside(machine, folder)
    const outcome = await machine.run(change)
    if (outcome.rc !== 0 && !change.anyStatus) throw failure(`run ${lineOf(change)}`, outcome)
    return outcome
  },
}

const unmount: Kind<ChangeOf<'unmount'>> = {
  live: true,
  summary: ({ path }) => `unmount ${path}`,
  undo: 'irreversible',
  async apply({ path }, machine) {
    // Shared propagation may have taken it away with an earlier one.
    if (!mountsBelow(machine.files, path).includes(machine.files.realpath(path))) return
    const { rc, stderr } = await machine.run({ argv: ['umount', '--', path] })
    if (rc === 0) return
    throw new NodemendError('mount-in-the-way', `cannot unmount ${path}: ${stderr.trim()}`, {
      hint: `Its data is untouched. End what uses it (\`fuser -vm ${shellQuote(path)}\`) and run again.`,
    })
  },
}

export const systemKinds: Kinds<'unit' | 'command' | 'unmount'> = { unit, command, unmount }

function refuseMountsInside({ files }: Host, folder: string): void {
  const mount = mountsBelow(files, folder).find((path) => path !== files.realpath(folder))
  if (mount === undefined) return
  throw new NodemendError('mount-in-the-way', `${mount} is mounted, and what is in it would be deleted`, {
    hint: 'Its data is untouched. Run the playbook again, which unmounts it first.',
  })
}

function lineOf({ argv }: Command): string {
  return argv.map(shellQuote).join(' ')
}

function failure(what: string, { rc, stdout, stderr }: CommandOutcome, hint?: string): NodemendError {
  const lastWords = (stderr.trim() || stdout.trim()).split('\n').slice(-20).join('\n')
  return new NodemendError('task-failed', `could not ${what} (status ${rc}): ${lastWords}`, { hint })
}
