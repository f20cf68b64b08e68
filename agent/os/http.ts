import type { RequestOptions } from 'node:https'
import type { HttpAnswer } from '../api/network.ts'

export interface HttpRequest {
  method?: string
  headers?: Record<string, string>
  /** Sent as JSON. */
  json?: unknown
  tls?: Pick<RequestOptions, 'ca' | 'cert' | 'key' | 'servername' | 'rejectUnauthorized'>
  /** The longest silence to wait through. */
  seconds: number
}

/** The server did not answer in time. */
export class Silence extends Error {}

/** For a preview, which repairs nothing: a server that has kept it waiting once is not asked again. */
export function impatient(): typeof httpRequest {
  const silent = new Map<string, Silence>()
  return async (url, options) => {
    const { origin } = new URL(url)
    if (silent.has(origin)) throw silent.get(origin)!
    return httpRequest(url, options).catch((error: unknown) => {
      // The API server also waits for kubelets, whose silence is not its own.
      if (error instanceof Silence && !/\/(?:log|proxy)\b/.test(url)) silent.set(origin, error)
      throw error
    })
  }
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
  let silence: NodeJS.Timeout | undefined
  return new Promise<HttpAnswer>((resolve, reject) => {
    const outgoing = request(url, { method, headers, agent: false, ...tls }, (incoming) => {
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
