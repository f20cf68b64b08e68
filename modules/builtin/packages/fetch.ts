// Getting keys and package files.
import type { Host } from '#agent/api/host.ts'
import { nameOf, namesOf, readKeys, type Key } from '#agent/formats/openpgp.ts'
import { badArguments, failure, NodemendError } from '#lib/errors.ts'
import { readFile } from '../files/paths.ts'
import { bodyOf, download, whyFailed } from '../files/request.ts'
import { isAhead } from './foresight.ts'

/** Earlier tasks of a preview may have installed the certificates or the proxy that the download needs. */
export async function fetchUrl(host: Host, url: string, validate_certs = true): Promise<Buffer> {
  const response = await download(url, { timeout: 60, validate_certs }, host)
  if (response.status < 0 && isAhead(host, ['/etc/hosts', '/etc/resolv.conf'])) {
    throw new NodemendError('unknown-value', whyFailed(response))
  }
  return bodyOf(response)
}

export function isUrl(source: string): boolean {
  return /^\w+:\/\//.test(source)
}

export async function fetchKeys(host: Host, source: string, validateCerts: boolean): Promise<Key[]> {
  if (isUrl(source)) return requireKeys(await fetchUrl(host, source, validateCerts), 'The download')
  return requireKeys(readFile(host, source), source)
}

/** A key server may answer with any keys, so only the one that was asked for is taken. */
export async function receiveKey(host: Host, server: string, id: string, validateCerts: boolean): Promise<Key[]> {
  const [, scheme = 'hkp', name, port] =
    /^(?:(hkps?|https?):\/\/)?([\w.-]+|\[[\da-f:]+\])(:\d+)?\/?$/i.exec(server) ?? []
  if (!name) throw badArguments(`${server} is not a key server that nodemend can ask.`, 'Give an hkp or hkps address.')
  const origin = `${scheme.endsWith('s') ? 'https' : 'http'}://${name}${port ?? (scheme === 'hkp' ? ':11371' : '')}`
  const keys = await fetchKeys(host, `${origin}/pks/lookup?op=get&options=mr&search=0x${id}`, validateCerts)
  const wanted = keys.filter((key) => hasId(key, id))
  if (wanted.length > 0) return wanted
  throw failure(
    `${server} sent the key ${nameOf(keys[0]!).id} in place of ${id}.`,
    'Check the id, or ask another server.',
  )
}

export function requireKeys(bytes: Buffer, source: string): Key[] {
  const keys = readKeys(bytes)
  if (keys.length > 0) return keys
  throw failure(`${source} holds no OpenPGP public key.`, 'Check that it is the whole key, armored or binary.')
}

/** By a fingerprint or a long or short id, in capitals. A subkey's counts too. */
export function hasId(key: Key, wanted: string): boolean {
  return namesOf(key).some(({ fingerprint, id }) => fingerprint === wanted || id.endsWith(wanted))
}
