import { timingSafeEqual } from 'node:crypto'
import type { IncomingHttpHeaders } from 'node:http'
import { isIP, isIPv4 } from 'node:net'
import { sha256 } from '#lib/data.ts'
import { badUsage, NodemendError } from '#lib/errors.ts'
import { readIfThere } from '#lib/stored.ts'

const TOKEN = /^[\x21-\x7e]{16,}$/
const MAKE_ONE = 'Make one with `openssl rand -hex 24 > FILE`, and give --token-file FILE.'

/** The token that a server on this address demands. Only loopback may do without. */
export function tokenFor(address: string, file: string | undefined): string | undefined {
  if (!isIP(address) && address !== 'localhost')
    throw badUsage(`--bind ${address} is not an IP address.`, 'Give one of this machine.')
  if (file === undefined) {
    if (isLoopback(address)) return undefined
    throw badUsage(`Others can reach ${address}, so it needs a token.`, MAKE_ONE)
  }
  const token = readIfThere(file)?.trim()
  if (token === undefined) throw new NodemendError('unreadable-file', `There is no file ${file}.`, { hint: MAKE_ONE })
  if (TOKEN.test(token)) return token
  throw badUsage(`${file} must hold one word of at least 16 ASCII characters.`, MAKE_ONE)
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
  const login = Buffer.from(value, 'base64').toString()
  const given = scheme.toLowerCase() === 'basic' ? login.replace(/^[^:]*:/, '') : value
  return timingSafeEqual(Buffer.from(sha256(given)), Buffer.from(sha256(token)))
}
