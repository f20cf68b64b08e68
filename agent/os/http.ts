import type { RequestOptions } from 'node:https'
import type { SecureContext } from 'node:tls'
import type { HttpAnswer } from '../api/network.ts'

export interface HttpRequest {
  method?: string
  headers?: Record<string, string>
  /** Sent as JSON. */
  json?: unknown
  tls?: Pick<RequestOptions, 'ca' | 'cert' | 'key' | 'servername' | 'rejectUnauthorized'>
  /** The longest silence to wait through. */
  seconds: number
  /** Says why no answer can come, if that can be told. A preview asks this of a server that is slow to answer. */
  whyHopeless?: () => Promise<string | undefined>
}

const SLOW_SECONDS = 1

/** The server did not answer in time. */
export class Silence extends Error {}

/** For a preview, which repairs nothing: a server that has kept it waiting once is not asked again. */
export function impatient(): typeof httpRequest {
  const silent = new Map<string, Silence>()
  return async (url, options) => {
    const { origin } = new URL(url)
    if (silent.has(origin)) throw silent.get(origin)!
    return unlessHopeless(httpRequest(url, options), options).catch((error: unknown) => {
      // The API server also waits for kubelets, whose silence is not its own.
      if (error instanceof Silence && !/\/(?:log|proxy)\b/.test(url)) silent.set(origin, error)
      throw error
    })
  }
}

function unlessHopeless(answer: Promise<HttpAnswer>, { whyHopeless }: HttpRequest): Promise<HttpAnswer> {
  return new Promise((resolve, reject) => {
    const look = async () => {
      const why = await whyHopeless?.().catch(() => undefined)
      if (why) reject(new Silence(`no answer in ${SLOW_SECONDS} s, and ${why}`))
    }
    const timer = setTimeout(look, SLOW_SECONDS * 1000)
    answer.then(resolve, reject).finally(() => clearTimeout(timer))
  })
}

const contexts = new Map<string, SecureContext>()

/** To parse the same keys for every request would cost more than its handshake. */
async function contextFor({ ca, cert, key }: NonNullable<HttpRequest['tls']>): Promise<SecureContext> {
  const { createSecureContext } = await import('node:tls')
  const texts = [ca, cert, key].join('\0')
  if (!contexts.has(texts)) contexts.set(texts, createSecureContext({ ca, cert, key }))
  return contexts.get(texts)!
}

/** One request on a connection of its own, which no proxy variable redirects. */
export async function httpRequest(url: string, options: HttpRequest): Promise<HttpAnswer> {
  const { request } = url.startsWith('https:') ? await import('node:https') : await import('node:http')
  const { method, json, tls, seconds } = options
  const body = json === undefined ? undefined : Buffer.from(JSON.stringify(json))
  const headers = {
    ...(body && { 'content-type': 'application/json', 'content-length': body.length }),
    ...options.headers,
  }
  const secureContext = tls?.cert ? await contextFor(tls) : undefined
  let silence: NodeJS.Timeout | undefined
  return new Promise<HttpAnswer>((resolve, reject) => {
    const settings = { method, headers, agent: false, ...tls, secureContext }
    const outgoing = request(url, settings, (incoming) => {
      const status = incoming.statusCode ?? 0
      const retryAfter = Number(incoming.headers['retry-after'])
      const pieces: Buffer[] = []
      incoming.on('data', (piece: Buffer) => {
        silence?.refresh()
        pieces.push(piece)
      })
      incoming
        .on('error', reject)
        .on('end', () =>
          resolve({ status, body: Buffer.concat(pieces).toString(), ...(retryAfter > 0 && { retryAfter }) }),
        )
    })
    silence = setTimeout(() => {
      reject(new Silence(`no answer in ${seconds} s`))
      outgoing.destroy()
    }, seconds * 1000)
    outgoing.on('error', reject).end(body)
  }).finally(() => clearTimeout(silence))
}
