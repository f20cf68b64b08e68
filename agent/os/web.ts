import type { ClientRequest, IncomingMessage, RequestOptions } from 'node:http'
import type { Socket } from 'node:net'
import type { ConnectionOptions } from 'node:tls'
import { promisify } from 'node:util'
import { gunzip } from 'node:zlib'
import { mapValues } from '#lib/data.ts'
import { failure, messageOf, NodemendError } from '#lib/errors.ts'
import type { HttpRequest } from '#protocol/change.ts'
import type { Host } from '../api/host.ts'
import { parseAddress } from '../formats/address.ts'
import { bypassesProxy, proxySetting } from '../formats/no-proxy.ts'

const LARGEST_BODY = 2 ** 30
const MOST_REDIRECTS = 10
const REDIRECTS = [301, 302, 303, 307, 308]
const TRUST_STORES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
]

export interface HttpResponse<Content = Buffer> {
  /** The one that answered, without credentials. */
  url: string
  /** -1 if nothing answered; `reason` then says why. */
  status: number
  reason: string
  headers: Record<string, string>
  body: Content
  /** Whole seconds. */
  elapsed?: number
}

export async function sendHttp(request: HttpRequest, host: Host): Promise<HttpResponse> {
  if (!host.live) throw new NodemendError('not-live', 'An HTTP request needs a running host.')
  const started = Date.now()
  const response = await followRedirects(request, host)
  return { ...response, elapsed: Math.floor((Date.now() - started) / 1000) }
}

/** Follows redirects and answers a challenge for basic authentication. Credentials go only to the first origin. */
async function followRedirects(first: HttpRequest, host: Host): Promise<HttpResponse> {
  let request = { ...first }
  try {
    for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
      let response = await exchange(request, host)
      if (
        response.status === 401 &&
        request.whenChallenged &&
        /basic/i.test(response.headers['www-authenticate'] ?? '')
      ) {
        request.headers = { ...request.headers, authorization: request.whenChallenged }
        response = await exchange(request, host)
      }
      const { status, headers } = response
      if (!request.followRedirects || !REDIRECTS.includes(status) || !headers.location) return response
      request = redirected(request, status, new URL(headers.location, request.url))
    }
    throw new Error(`more than ${MOST_REDIRECTS} redirects`)
  } catch (error) {
    if (error instanceof NodemendError) throw error
    return {
      url: request.url,
      status: -1,
      reason: messageOf(error) || String(error),
      headers: {},
      body: Buffer.alloc(0),
    }
  }
}

/** A query may hold a token. */
export function withoutQuery(url: string): string {
  return url.replace(/[?#].*/s, '')
}

export function basicAuthorization(user: string, password: string): string {
  return `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`
}

export function authorizationIn({ username, password }: URL): string | undefined {
  return username ? basicAuthorization(decodeURIComponent(username), decodeURIComponent(password)) : undefined
}

function redirected(request: HttpRequest, status: number, to: URL): HttpRequest {
  const next = { ...request, url: to.href }
  const dropped = [...(request.unredirected ?? [])]
  if (to.origin !== new URL(request.url).origin) {
    dropped.push('authorization', 'cookie', 'host')
    next.whenChallenged = undefined
  }
  if (status < 307 && request.method !== 'HEAD') {
    dropped.push('content-length', 'content-type')
    Object.assign(next, { method: 'GET', body: undefined })
  }
  return {
    ...next,
    headers: Object.fromEntries(Object.entries(next.headers).filter(([name]) => !dropped.includes(name))),
  }
}

async function exchange(request: HttpRequest, host: Host): Promise<HttpResponse> {
  const outgoing = await open(request, host)
  const incoming = await answerTo(outgoing, 'response', request)
  const chunks: Buffer[] = []
  let size = 0
  for await (const chunk of incoming as AsyncIterable<Buffer>) {
    if ((size += chunk.length) > LARGEST_BODY) throw new Error('the response is larger than the limit of 1 GiB')
    chunks.push(chunk)
  }
  const headers = mapValues(incoming.headers, (value) => [value].flat().join(', '))
  let body: Buffer = Buffer.concat(chunks)
  if (size > 0 && !request.keepCompressed && headers['content-encoding'] === 'gzip')
    body = await promisify(gunzip)(body, { maxOutputLength: LARGEST_BODY })
  return { url: request.url, status: incoming.statusCode!, reason: incoming.statusMessage ?? '', headers, body }
}

// The HTTP and TLS modules are loaded on first use, since most runs never need them.
async function open(request: HttpRequest, host: Host): Promise<ClientRequest> {
  const url = new URL(request.url)
  const isSecure = url.protocol === 'https:'
  const name = url.hostname.replace(/^\[|\]$/g, '')
  const port = url.port || (isSecure ? '443' : '80')
  const { method, socketPath } = request
  const proxy = request.useProxy && !socketPath ? proxyFor(isSecure, name, port, host) : undefined
  const options: RequestOptions = { method, socketPath, headers: { host: url.host, ...request.headers } }
  if (!isSecure) {
    if (proxy) return askProxy(proxy, { ...options, path: url.origin + url.pathname + url.search })
    return (await import('node:http')).request(url, { ...options, agent: false })
  }

  const https = await import('node:https')
  const tls = readTlsOptions(request, host)
  if (!proxy) return https.request(url, { ...options, ...tls, agent: false } as RequestOptions)
  const socket = await tunnel(proxy, `${url.hostname}:${port}`, request)
  const { connect } = await import('node:tls')
  const secured = { ...tls, socket, host: name, servername: parseAddress(name) ? undefined : name }
  return https.request(url, { ...options, createConnection: () => connect(secured) })
}

function proxyFor(isSecure: boolean, name: string, port: string, { environment }: Host): URL | undefined {
  const setting = proxySetting(environment, isSecure ? 'https_proxy' : 'http_proxy')
  if (!setting || bypassesProxy(proxySetting(environment, 'no_proxy'), name, port)) return undefined
  return new URL(setting.includes('://') ? setting : `http://${setting}`)
}

async function askProxy(proxy: URL, options: RequestOptions): Promise<ClientRequest> {
  const authorization = authorizationIn(proxy)
  const headers = { ...options.headers, ...(authorization && { 'proxy-authorization': authorization }) }
  const { request } = proxy.protocol === 'https:' ? await import('node:https') : await import('node:http')
  return request(proxy.origin, { ...options, headers, agent: false })
}

async function tunnel(proxy: URL, target: string, { timeout }: HttpRequest): Promise<Socket> {
  const outgoing = await askProxy(proxy, { method: 'CONNECT', path: target, headers: { host: target } })
  const { statusCode, socket } = await answerTo(outgoing, 'connect', { timeout })
  if (statusCode === 200) return socket
  socket.destroy()
  throw new Error(`the proxy ${proxy.host} answered ${statusCode}`)
}

function answerTo(outgoing: ClientRequest, event: string, { timeout, body }: Pick<HttpRequest, 'timeout' | 'body'>) {
  const giveUp = () => outgoing.destroy(new Error(`no answer within ${timeout} s`))
  // The request's own timeout starts only once it is connected.
  const connecting = setTimeout(giveUp, timeout * 1000)
  return new Promise<IncomingMessage>((resolve, reject) => {
    outgoing
      .setTimeout(timeout * 1000, giveUp)
      .on('error', reject)
      .on(event, resolve)
      .end(body)
  }).finally(() => clearTimeout(connecting))
}

function readTlsOptions(request: HttpRequest, host: Host): ConnectionOptions {
  const { verify, caPath, clientCert, clientKey, ciphers } = request
  const read = (path: string | undefined) => {
    const bytes = path === undefined ? undefined : host.files.read(path)
    if (bytes || path === undefined) return bytes
    throw failure(`${path} was not found.`, 'Name a PEM file on the host.')
  }
  // The runtime's own list would miss a company's CA that the host trusts.
  const store = caPath ?? host.environment.SSL_CERT_FILE ?? TRUST_STORES.find((path) => host.files.stat(path))
  return {
    rejectUnauthorized: verify,
    ca: read(store),
    cert: read(clientCert),
    key: read(clientKey ?? clientCert),
    ciphers,
  }
}
