import { dirname } from 'node:path'
import { NodemendError } from '#lib/errors.ts'
import type { ChangeOf, FileChange } from '#protocol/change.ts'
import type { Host } from '../api/host.ts'
import { make } from '../changes/assumed.ts'
import type { ChangeHandler } from '../changes/handler.ts'
import { failure } from '../changes/system.ts'
import { TRIAL_FOLDER, TRIAL_SCRIPT, TRIAL_UNIT, TRIAL_UNIT_LINK } from '../kubeadm/address-trial.ts'
import { askNeighbour, refuseTaken } from '../os/neighbours.ts'
import type { WritableHost } from '../os/writable-host.ts'
import { SCRIPT, UNIT } from './address-script.ts'

type TryAddress = ChangeOf<'address'>

const EXTRA = `${TRIAL_FOLDER}/extra`
const NEXT = `${TRIAL_FOLDER}/next`
const SECRET_SETTING = /^(.*?(?:pass|psk|secret|key|pin\b)[\w"'-]*\s*[=: ]\s*)\S.*/gim

export const tryAddress: ChangeHandler<TryAddress> = {
  live: true,
  summary: ({ action, address, prefix, interface: name }) =>
    `${action} ${address}/${prefix} ${action === 'add' ? 'to' : 'from'} ${name}`,
  diff({ files = [] }, host) {
    if (files.length === 0) return undefined
    const show = (texts: (string | undefined)[]) => texts.join('').replace(SECRET_SETTING, '$1(hidden)')
    return {
      label: files.map(({ path }) => path).join(', '),
      before: show(files.map(({ path }) => host.files.readText(path))),
      after: show(files.map(({ content }) => content)),
    }
  },
  undo: 'nothing',
  async apply(change, host) {
    const { action, address, gateway, seconds } = change
    if (action === 'add') await requireFree(change, host)
    await make(staging(change, host), host)
    const outcome = await host.run({ argv: ['/bin/sh', TRIAL_SCRIPT, 'try', String(seconds)] })
    if (outcome.rc !== 0)
      throw failure(tryAddress.summary(change), outcome, 'The host has gone back. Correct that, and run again.')
    if (!gateway || (await askNeighbour(host, change.interface, gateway)) !== false) return
    await host.run({ argv: ['/bin/sh', TRIAL_SCRIPT, 'back'] })
    throw new NodemendError('task-failed', `The gateway ${gateway} does not answer on ${change.interface}`, {
      hint: `The host has given up ${address} again. Correct node_gateway or node_prefix, and run again.`,
    })
  },
}

/** An address in another subnet needs a route for the kernel to ask about it. */
async function requireFree({ address, interface: name }: TryAddress, host: WritableHost): Promise<void> {
  const held = host.network().addresses()
  if (held.some((each) => each.address === address)) return
  const route = (verb: string) => host.run({ argv: ['ip', 'route', verb, `${address}/32`, 'dev', name] })
  await route('replace')
  const owner = await askNeighbour(host, name, address).finally(() => route('del'))
  if (owner) refuseTaken(address, owner)
}

function staging({ files = [], forth, back, extra }: TryAddress, host: Host): FileChange[] {
  const write = (path: string, content: string | Buffer, mode = 0o600): FileChange => ({
    kind: 'write',
    path,
    content,
    mode,
  })
  const linesOf = (lines: string[]) => lines.map((line) => `${line}\n`).join('')
  const all = [...files, { path: EXTRA, content: linesOf(extra) }]
  const folders = [TRIAL_FOLDER, dirname(TRIAL_UNIT_LINK)].filter((path) => !host.files.stat(path))
  return [
    ...folders.map((path): FileChange => ({ kind: 'mkdir', path, mode: path === TRIAL_FOLDER ? 0o700 : 0o755 })),
    ...(host.files.stat(EXTRA) ? [] : [write(EXTRA, '')]),
    write(TRIAL_SCRIPT, SCRIPT),
    write(TRIAL_UNIT, UNIT, 0o644),
    { kind: 'link', path: TRIAL_UNIT_LINK, target: TRIAL_UNIT },
    { kind: 'remove', path: NEXT },
    { kind: 'mkdir', path: NEXT, mode: 0o700 },
    write(`${NEXT}/files`, linesOf(all.map(({ path }) => host.files.realpath(path)))),
    write(`${NEXT}/new.sh`, linesOf(forth)),
    write(`${NEXT}/old.sh`, linesOf(back)),
    ...all.flatMap(({ path, content }, index) => [
      write(`${NEXT}/new.${index + 1}`, content),
      write(`${NEXT}/old.${index + 1}`, host.files.read(path) ?? ''),
    ]),
  ]
}
