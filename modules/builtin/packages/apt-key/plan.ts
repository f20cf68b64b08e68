import type { Host, Planner, PlannerArgs } from '#agent/api/plan.ts'
import { nameOf, namesOf, type Key } from '#agent/formats/openpgp.ts'
import { once } from '#lib/data.ts'
import { badArguments, failure } from '#lib/errors.ts'
import { expandPath } from '../../files/paths.ts'
import { findAptPaths } from '../apt-paths.ts'
import { fetchKeys, fetchUrl, hasId, receiveKey, requireKeys } from '../fetch.ts'
import { addKeys, readKeyrings, removeKey } from '../keyrings.ts'
import type * as specs from './spec.ts'

type Args = PlannerArgs<typeof specs.aptKey>

export const aptKey: Planner<typeof specs.aptKey> = async (args, host) => {
  if ([args.url, args.file, args.data, args.keyserver].filter(Boolean).length > 1) {
    throw badArguments('apt_key takes one of `url`, `file`, `data` and `keyserver`.', 'Keep one of them.')
  }
  const offered = once(() => obtain(args, host))
  const id = args.id || nameOf((await offered())[0]!).id
  const key_id = parseId(id)
  const fp = key_id.slice(-16)
  const keyring = args.keyring ? host.files.absolute(expandPath(host, args.keyring)) : await findAptPaths(host)
  const held = () => [...readKeyrings(host, keyring).values()].flat()
  const before = validIds(held(), fp.length)
  const result = { id, key_id, fp, short_id: fp.slice(-8), before }
  const afterwards = () => ({ ...result, after: validIds(held(), fp.length) })

  if (args.state === 'absent') {
    const changes = removeKey(host, keyring, fp)
    const owner = held().find((key) => hasId(key, fp))
    if (owner && !nameOf(owner).id.endsWith(fp))
      throw failure(`${id} is a subkey.`, `Remove its key, ${nameOf(owner).id}.`)
    return { changes, result: changes.length > 0 ? afterwards : result }
  }
  if (before.includes(fp)) return { result }
  const keys = await offered()
  if (!keys.some((key) => hasId(key, key_id))) {
    throw failure(
      `The key is ${nameOf(keys[0]!).fingerprint}, not ${key_id}.`,
      'Check `id` and where the key comes from.',
    )
  }
  if (!validIds(keys, fp.length).includes(fp))
    throw failure(`The key ${key_id} has expired.`, 'Get the present one from its owner.')
  return { changes: addKeys(host, keyring, keys), result: afterwards }
}

async function obtain({ url, file, data, keyserver, id, validate_certs }: Args, host: Host): Promise<Key[]> {
  if (url) return requireKeys(await fetchUrl(host, url, validate_certs), 'The download')
  if (file) return fetchKeys(host, expandPath(host, file), validate_certs)
  if (data) return requireKeys(Buffer.from(data), '`data`')
  if (keyserver && id) return receiveKey(host, keyserver, parseId(id), validate_certs)
  throw badArguments('apt_key is given no key.', 'Give `url`, `file`, `data`, or `keyserver` with `id`.')
}

function parseId(id: string): string {
  const digits = id.trim().toUpperCase().replace(/^0X/, '')
  if (/^(?:[\dA-F]{8}|[\dA-F]{16,})$/.test(digits)) return digits
  throw badArguments(`${JSON.stringify(id)} is not the id of a key.`, 'Give 8, 16 or 40 hexadecimal digits.')
}

/** An expired key does not count, so that a renewed copy of it is added. */
function validIds(keys: Key[], length: number): string[] {
  return keys.flatMap(namesOf).flatMap(({ id, expired }) => (expired ? [] : [id.slice(-length)]))
}
