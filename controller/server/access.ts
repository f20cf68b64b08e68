import { timingSafeEqual } from 'node:crypto'
import type { IncomingHttpHeaders } from 'node:http'
import { isIP, isIPv4 } from 'node:net'
import { sha256 } from '../../protocol/data.ts'
import { NodemendError } from '../../protocol/errors.ts'
import { readIfThere } from '../../protocol/stored.ts'

const TOKEN = /^[\x21-\x7e]{16,}$/
const MAKE_ONE = 'Make one with `openssl rand -hex 24 > FILE`, and give --token-file FILE.'

/** The token that a server on this address demands. Only loopback may do without. */
export function tokenFor(address: string, file: string | undefined): string | undefined {
  if (!isIP(address) && address !== 'localhost')
    throw new NodemendError('usage', `--bind ${address} is not an IP address.`, { hint: 'Give one of this machine.' })
  if (file === undefined) {
    if (isLoopback(address)) return undefined
    throw new NodemendError('usage', `Others can reach ${address}, so it needs a token.`, { hint: MAKE_ONE })
  }
  const token = readIfThere(file)?.trim()
  if (token === undefined) throw new NodemendError('unreadable-file', `There is no file ${file}.`, { hint: MAKE_ONE })
  if (TOKEN.test(token)) return token
  throw new NodemendError('usage', `${file} must hold one word of at least 16 ASCII characters.`, { hint: MAKE_ONE })
}

export function isLoopback(name: string): boolean {
  return ['localhost', '::1', '[::1]'].includes(name.toLowerCase()) || (isIPv4(name) && name.startsWith('127.'))
}

/** A page from elsewhere can make its own name resolve to 127.0.0.1, but it still sends that name. Any port will do, for `ssh -L`. */
export function namesLoopback({ host = '' }: IncomingHttpHeaders): boolean {
  return isLoopback(host.replace(/:\d+$/, ''))
}

/** As a bearer token, or as the password that a browser asks for. */
export function bringsToken({ authorization = '' }: IncomingHttpHeaders, token: string): boolean {
  const [, scheme = '', value = ''] = /^(bearer|basic) +(\S+)$/i.exec(authorization) ?? []
  const given =
    scheme.toLowerCase() === 'basic'
      ? Buffer.from(value, 'base64')
          .toString()
          .replace(/^[^:]*:/, '')
      : value
  return timingSafeEqual(Buffer.from(sha256(given)), Buffer.from(sha256(token)))
}
