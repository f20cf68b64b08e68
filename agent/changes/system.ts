import { shellQuote } from '#lib/data.ts'
import { NodemendError } from '#lib/errors.ts'
import type { ChangeOf, Command, CommandOutcome } from '#protocol/change.ts'
import type { Host } from '../api/host.ts'
import { mountsBelow } from '../os/mounts.ts'
import { showUnit, systemctl } from '../os/systemd.ts'
import { sendHttp, withoutQuery } from '../os/web.ts'
import * as assumed from './assumed.ts'
import type { ChangeHandler } from './handler.ts'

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

export const unit: ChangeHandler<Unit> = {
  live: true,
  summary: ({ action, name }) => (name ? `${action} ${name}` : `systemctl ${action}`),
  replayed: ({ action }) => !(action in OPPOSITE),
  undo: {
    inverse: ({ action, name, flags }) => [
      { kind: 'unit', action: OPPOSITE[action as keyof typeof OPPOSITE], name: name!, flags },
    ],
  },
  settle: async ({ action, name, mends, flags }, host) =>
    name && STARTS.includes(action) && !mends && !flags?.includes('--user')
      ? [(await import('../kubeadm/running-service.ts')).serviceRuns(host, name)]
      : [],
  async apply({ action, name, deferred, mends, flags }, host) {
    if (deferred && !host.undoing) return
    // A broken unit may have used up the starts that systemd allows it.
    if ((host.undoing || mends) && name && STARTS.includes(action))
      await host.run(systemctl(host, ['reset-failed', '--', name], flags))
    const outcome = await host.run(systemctl(host, name ? [action, '--', name] : [action], flags))
    if (outcome.rc === 0 || (mends && host.undoing)) return
    // A rollback may have removed the unit's file, and what is gone need not be stopped or restarted.
    const gone = host.undoing && name && (await showUnit(host, name, flags)).LoadState === 'not-found'
    if (!gone)
      throw failure(`${action} ${name ?? 'systemd'}`, outcome, name && `See \`journalctl -u ${name}\` on the host.`)
  },
}

export const command: ChangeHandler<ChangeOf<'command'>> = {
  live: true,
  summary: (change) => (change.module ? `run the module ${change.module}` : `run ${lineOf(change)}`),
  diff: ({ assumes }, host) => assumed.diff(assumes, host),
  irreversible: ({ undo, assumes }, host) => (undo === 'files' ? assumed.irreversible(assumes, host) : !undo),
  observe: ({ undo, assumes }, host) => (undo === 'files' ? assumed.observe(assumes, host) : undefined),
  failsHalfway: true,
  explains: () => true,
  preview: ({ assumes }, overlay, host) => assumed.preview(assumes, overlay, host),
  undo: {
    inverse({ undo, inEffect, assumes }, host, saver) {
      if (!undo) return null
      if (undo === 'files') return assumed.inverse(assumes, host, saver)
      return undo === 'nothing' ? [] : [{ kind: 'command', ...undo, onlyIf: inEffect, repeatable: true }]
    },
  },
  async apply(change, host) {
    if (change.onlyIf && (await host.query(change.onlyIf)).rc !== 0) return undefined
    for (const folder of change.empties ?? []) refuseMountsInside(host, folder)
    const outcome = await host.run(change)
    if (outcome.rc !== 0 && !change.anyStatus) throw failure(`run ${lineOf(change)}`, outcome)
    return outcome
  },
}

export const unmount: ChangeHandler<ChangeOf<'unmount'>> = {
  live: true,
  summary: ({ path }) => `unmount ${path}`,
  undo: 'irreversible',
  async apply({ path }, host) {
    // Shared propagation may have taken it away with an earlier one.
    if (!mountsBelow(host.files, path).includes(host.files.realpath(path))) return
    const { rc, stderr } = await host.run({ argv: ['umount', '--', path] })
    if (rc === 0) return
    throw new NodemendError('mount-in-the-way', `cannot unmount ${path}: ${stderr.trim()}`, {
      hint: `Its data is untouched. End what uses it (\`fuser -vm ${shellQuote(path)}\`) and run again.`,
    })
  },
}

export const http: ChangeHandler<ChangeOf<'http'>> = {
  live: true,
  summary: ({ request }) => `send ${request.method} to ${withoutQuery(request.url)}`,
  undo: 'irreversible',
  async apply({ request }, host) {
    const response = await sendHttp(request, host)
    return { ...response, body: response.body.toString() }
  },
}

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

export function failure(what: string, { rc, stdout, stderr }: CommandOutcome, hint?: string): NodemendError {
  const lastLines = (stderr.trim() || stdout.trim()).split('\n').slice(-20).join('\n')
  return new NodemendError('task-failed', `could not ${what} (status ${rc}): ${lastLines}`, { hint })
}
