import { X509Certificate } from 'node:crypto'
import type { Socket } from 'node:net'
import { networkInterfaces } from 'node:os'
import { failure, messageOf } from '#lib/errors.ts'
import { within } from '#lib/stopping.ts'
import type { DialOutcome } from '#protocol/network.ts'
import type { HttpAnswer, LocalAddress, Network, ProbeOptions } from '../api/network.ts'
import { httpRequest } from './http.ts'

const HANDSHAKE_SECONDS = 3
const LAST_LOOK_SECONDS = 0.02
const DNS_RETRY_MS = 400
const DIAL_OUTCOMES: Record<string, DialOutcome> = {
  ECONNREFUSED: 'refused',
  ETIMEDOUT: 'silent',
  EHOSTUNREACH: 'unreachable',
  EACCES: 'unreachable',
  ENETUNREACH: 'unrouted',
}

export function openNetwork(): Network {
  return { addresses, canConnect, dial, askDns, resolve, servedCertificate, probe }
}

function addresses(): LocalAddress[] {
  return Object.entries(networkInterfaces()).flatMap(([name, entries = []]) =>
    entries.map(({ address, family, cidr }) => ({
      address,
      interface: name,
      family: family === 'IPv4' ? (4 as const) : (6 as const),
      prefix: Number(cidr?.split('/')[1] ?? (family === 'IPv4' ? 32 : 128)),
    })),
  )
}

async function canConnect(host: string, port: number, seconds: number): Promise<boolean> {
  return (await dial(host, port, seconds)) === 'open'
}

async function dial(host: string, port: number, seconds: number): Promise<DialOutcome> {
  const { connect } = await import('node:net')
  return onceOpen(connect({ host, port }), 'connect', seconds, (): DialOutcome => 'open').catch(
    ({ code }: NodeJS.ErrnoException) => (code ? (DIAL_OUTCOMES[code] ?? 'failed') : 'silent'),
  )
}

/** A lost datagram is no fault, so the question is sent again while there is time. */
async function askDns(server: string, name: string, seconds: number): Promise<true | string> {
  const { Resolver } = await import('node:dns/promises')
  const resolver = new Resolver({ timeout: DNS_RETRY_MS, tries: 4 })
  resolver.setServers([server])
  const asking = resolver.resolve(name, server.includes(':') ? 'AAAA' : 'A')
  return patiently(seconds, asking)
    .then(() => true as const)
    .catch(({ code }: NodeJS.ErrnoException) => code ?? 'ETIMEOUT')
    .finally(() => resolver.cancel())
}

async function resolve(name: string): Promise<string[]> {
  const { lookup } = await import('node:dns/promises')
  const found = await lookup(name, { all: true }).catch(() => [])
  return [...new Set(found.map(({ address }) => address))]
}

async function servedCertificate(host: string, port: number): Promise<X509Certificate> {
  const { connect } = await import('node:tls')
  const socket = connect({ host, port, rejectUnauthorized: false })
  const read = () => new X509Certificate(socket.getPeerCertificate().raw)
  return onceOpen(socket, 'secureConnect', HANDSHAKE_SECONDS, read).catch(noAnswer(`${host} port ${port}`))
}

function probe(url: string, { seconds, ...tls }: ProbeOptions): Promise<HttpAnswer> {
  return httpRequest(url, { seconds, tls: { ...tls, rejectUnauthorized: tls.ca !== undefined } }).catch(noAnswer(url))
}

async function onceOpen<T>(socket: Socket, event: string, seconds: number, read: () => T): Promise<T> {
  try {
    const opening = new Promise((opened, failed) => socket.once(event, opened).on('error', failed))
    await patiently(seconds, opening)
    return read()
  } finally {
    socket.destroy()
  }
}

/** Timers fire before sockets are read, so an agent that was busy takes one more look before it gives up. */
function patiently<T>(seconds: number, answer: Promise<T>): Promise<T> {
  const late = new Error(`no answer in ${seconds} s`)
  return within(seconds, answer, late).catch(() => within(LAST_LOOK_SECONDS, answer, late))
}

function noAnswer(target: string) {
  return (error: unknown): never => {
    throw failure(`${target}: ${messageOf(error)}`, 'Check that the service runs and that this host can reach it.')
  }
}
