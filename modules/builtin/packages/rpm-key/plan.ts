import { dirname } from 'node:path'
import type { Change, Host, Planner } from '#agent/api/plan.ts'
import { armorKeys, nameOf, namesOf, readKeys, type Key } from '#agent/formats/openpgp.ts'
import { failure } from '#lib/errors.ts'
import { makeFolders } from '../../files/attributes.ts'
import { fetchKeys, hasId } from '../fetch.ts'
import { foresee, readForeseen } from '../foresight.ts'
import { ask, command, PACKAGE_ENV as env } from '../tools.ts'
import type * as specs from './spec.ts'

export const rpmKey: Planner<typeof specs.rpmKey> = async (args, host) => {
  const givenId = /^(?:0x)?([\da-f]{8,})$/i.exec(args.key.trim())?.[1]?.toUpperCase()
  const offered = givenId ? [] : await fetchKeys(host, args.key, args.validate_certs)
  const held = await listKeys(host)
  const found = held.find((key) => hasId(key, givenId ?? nameOf(offered[0]!).id))
  if (Boolean(found) === (args.state === 'present')) return {}
  const foreseeKeys = (keys: Key[], text: (key: Key) => string) =>
    foresee(host, {
      keys: { ...readForeseen(host).keys, ...Object.fromEntries(keys.map((key) => [nameOf(key).id, text(key)])) },
    })
  if (found) {
    const copy = copyOf(host, [found])
    const undo = { argv: ['rpm', '--import', copy.path], env }
    return { changes: [...copy.changes, command(erase([found]), { undo, ...foreseeKeys([found], () => '') })] }
  }

  if (givenId) throw failure(`The host has no key ${givenId}.`, 'Give its URL or its file to add it.')
  const fingerprints = offered.flatMap(namesOf).map(({ fingerprint }) => fingerprint)
  const lacking = args.fingerprint?.find((wanted) => !fingerprints.includes(wanted.replaceAll(' ', '').toUpperCase()))
  if (lacking) throw failure(`The key has the fingerprint ${fingerprints.join(', ')}, not ${lacking}.`, 'Check both.')
  const fresh = offered.filter((key) => !held.some((other) => hasId(other, nameOf(key).id)))
  const copy = copyOf(host, fresh)
  const change = command(['rpm', '--import', copy.path], {
    why: `add ${fresh.map((key) => nameOf(key).fingerprint).join(', ')}`,
    undo: { argv: erase(fresh), env },
    inEffect: ['rpm', '-q', ...fresh.map(packageOf)],
    ...foreseeKeys(fresh, (key) => armorKeys([key])),
  })
  return { changes: [...copy.changes, change] }
}

/** rpm cannot read a key from a pipe. Beside the run's journal, the file lasts as long as a rollback may need it. */
function copyOf(host: Host, keys: Key[]): { path: string; changes: Change[] } {
  const path = host.files.absolute(`${host.stateDir}/runs/${host.runId}/${packageOf(keys[0]!)}.asc`)
  const write: Change = { kind: 'write', path, content: keys.map((key) => armorKeys([key])).join('') }
  const changes = [...makeFolders(host, dirname(path), { mode: '0700' }), write]
  return { path, changes: changes.map((change) => ({ ...change, bookkeeping: true })) }
}

/** rpm keeps each key as a package, with the armored key for a description. */
async function listKeys(host: Host): Promise<Key[]> {
  const { stdout } = await ask(host, ['rpm', '-q', 'gpg-pubkey', '--queryformat', '%{DESCRIPTION}\\n'], [0, 1])
  const { keys } = readForeseen(host)
  const real = readKeys(Buffer.from(stdout)).filter((key) => !(nameOf(key).id in keys))
  return [...real, ...readKeys(Buffer.from(Object.values(keys).join('')))]
}

function packageOf(key: Key): string {
  return `gpg-pubkey-${nameOf(key).id.slice(-8).toLowerCase()}`
}

function erase(keys: Key[]): string[] {
  return ['rpm', '--erase', '--allmatches', ...keys.map(packageOf)]
}
