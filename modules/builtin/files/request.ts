// What get_url, uri and unarchive share: making a request, describing its response, and saving it.
import { basename, join } from 'node:path'
import type { Host } from '#agent/api/host.ts'
import { findLogin } from '#agent/formats/netrc.ts'
import { authorizationIn, basicAuthorization, sendHttp, withoutQuery, type HttpResponse } from '#agent/os/web.ts'
import { orUndefined } from '#lib/data.ts'
import { badArguments, failure } from '#lib/errors.ts'
import type { HttpRequest } from '#protocol/change.ts'
import type { PlannerArgs, Spec } from '#protocol/spec.ts'
import type { httpArguments } from './arguments.ts'
import type { Marks } from './marks.ts'
import { readFile } from './paths.ts'
import { saveBytes } from './save-bytes.ts'
import type { Writing, Written } from './write-file.ts'

type HttpOptions = Partial<PlannerArgs<Spec<typeof httpArguments>>> & {
  timeout: number
  validate_certs: boolean
  force?: boolean
}

/** A GET, with what the modules that speak HTTP have in common. */
export function requestFor(address: string, options: HttpOptions, host: Host): HttpRequest {
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address)) {
    throw badArguments(
      'The URL is malformed, or of a kind that is not supported.',
      'Start it with http:// or https://.',
    )
  }
  const inUrl = authorizationIn(new URL(address))
  const authorization = options.url_username
    ? basicAuthorization(options.url_username, options.url_password ?? '')
    : inUrl
  const headers: Record<string, string> = { 'user-agent': options.http_agent ?? 'nodemend' }
  if (authorization && options.force_basic_auth) headers.authorization = authorization
  const stored = authorization || options.use_netrc === false ? undefined : storedAuthorization(address, host)
  if (stored) headers.authorization = stored
  if (options.force) headers['cache-control'] = 'no-cache'
  for (const [name, value] of Object.entries(options.headers ?? {})) headers[name.toLowerCase()] = String(value)
  return {
    url: withoutCredentials(address),
    method: 'GET',
    headers,
    whenChallenged: authorization,
    followRedirects: true,
    timeout: options.timeout,
    useProxy: options.use_proxy ?? true,
    verify: options.validate_certs,
    clientCert: options.client_cert,
    clientKey: options.client_key,
    ciphers: options.ciphers?.join(':'),
    keepCompressed: options.decompress === false || undefined,
    unredirected: options.unredirected_headers?.map((name) => name.toLowerCase()),
  }
}

function storedAuthorization(address: string, { files, environment }: Host): string | undefined {
  const text = orUndefined(() => files.readText(environment.NETRC ?? '~/.netrc'))
  const { login, password } = findLogin(text ?? '', new URL(address).hostname) ?? {}
  return login && password ? basicAuthorization(login, password) : undefined
}

/** What a task registers is kept in the host's journal. */
export function withoutCredentials(address: string): string {
  return address.replace(/^(\w+:\/\/)[^/?#]*@/, '$1')
}

export async function download(address: string, options: HttpOptions, host: Host): Promise<HttpResponse> {
  if (!address.startsWith('file://')) return sendHttp(requestFor(address, options, host), host)
  const body = readFile(host, decodePercent(address.replace(/^file:\/\/[^/]*/, '')))
  const headers = { 'content-length': String(body.length) }
  return { url: address, status: 200, reason: 'OK', headers, body, elapsed: 0 }
}

export function bodyOf(response: HttpResponse): Buffer {
  if (response.status === 200) return response.body
  throw failure(whyFailed(response), 'Check the URL, and that the host can reach it.')
}

export function whyFailed({ url, status, reason }: HttpResponse<unknown>): string {
  return `${withoutQuery(url)} ${status < 0 ? 'did not answer:' : `answered ${status}`} ${reason}.`
}

export function messageFor({ status, reason, headers }: HttpResponse<unknown>): string {
  if (status < 0) return `Request failed: ${reason}`
  return status < 300 ? `OK (${headers['content-length'] ?? 'unknown'} bytes)` : `HTTP Error ${status}: ${reason}`
}

/** The server suggests a name, and nothing more: it cannot choose the folder. */
export function fileNameOf({ url, headers }: Pick<HttpResponse, 'url' | 'headers'>): string {
  const [, quoted, bare] = /\bfilename=(?:"([^"]*)"|([^;\s]+))/i.exec(headers['content-disposition'] ?? '') ?? []
  const name = basename(quoted ?? bare ?? withoutQuery(url).replace(/^\w+:\/\/[^/]*|.*\/$/g, ''))
  return /^\.{0,2}$/.test(name) ? 'index.html' : name
}

function decodePercent(path: string): string {
  return path.replace(/(?:%[\da-f]{2})+/gi, (run) => Buffer.from(run.replaceAll('%', ''), 'hex').toString())
}

/** `given` is a file, or a folder to put it in. */
export async function saveResponse(
  host: Host,
  given: string,
  response: HttpResponse,
  options: Writing & Marks,
): Promise<Written & { dest: string; old?: Buffer }> {
  const intoFolder = given.endsWith('/') || host.files.stat(given)?.type === 'directory'
  const dest = intoFolder ? join(given, fileNameOf(response)) : given
  return { ...(await saveBytes(host, dest, response.body, options)), dest }
}
