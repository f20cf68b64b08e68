// What get_url, uri and unarchive share: making a request, describing its response, and saving it.
import { basename, dirname, join } from 'node:path'
import type { Host } from '#agent/api/host.ts'
import { entryPath } from '#agent/os/files.ts'
import { authorizationIn, basicAuthorization, sendHttp, withoutQuery, type HttpResponse } from '#agent/os/web.ts'
import { badArguments, failure } from '#lib/errors.ts'
import type { Change, HttpRequest } from '#protocol/change.ts'
import type { PlannerArgs, Spec } from '#protocol/spec.ts'
import type { httpArguments } from './arguments.ts'
import { attributeChanges, requireFolder } from './attributes.ts'
import { withMarks, type Marks } from './marks.ts'
import { readFile } from './paths.ts'
import { writeFile, type Writing, type Written } from './write-file.ts'

type HttpOptions = Partial<PlannerArgs<Spec<typeof httpArguments>>> & { timeout: number; validate_certs: boolean }

/** A GET, with what the modules that speak HTTP have in common. */
export function requestFor(address: string, options: HttpOptions): HttpRequest {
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
  }
}

/** What a task registers is kept in the host's journal. */
export function withoutCredentials(address: string): string {
  return address.replace(/^(\w+:\/\/)[^/?#]*@/, '$1')
}

export async function download(address: string, options: HttpOptions, host: Host): Promise<HttpResponse> {
  if (!address.startsWith('file://')) return sendHttp(requestFor(address, options), host)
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
  requireFolder(host, dirname(entryPath(host.files, dest)))
  const present = host.files.stat(dest)
  const old = present && readFile(host, dest)
  if (old?.equals(response.body)) return { changes: await keepFile(host, dest, options), dest, old }
  const path = entryPath(host.files, dest)
  const { changes, backupFile } = writeFile(host, path, response.body, options)
  return { changes: await withMarks(host, options, [path], changes), backupFile, dest, old }
}

/** For a file that already has the right content. */
export function keepFile(host: Host, dest: string, options: Writing & Marks): Promise<Change[]> {
  const path = host.files.realpath(dest)
  return withMarks(host, options, [path], attributeChanges(path, host.files.stat(path)!, options.wanted))
}
