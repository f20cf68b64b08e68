import { basename } from 'node:path'
import type { HttpRequest } from '../../../../protocol/change.ts'
import type { getUrl } from '../../../../protocol/modules/files/web.ts'
import type { ArgsOf } from '../../../../protocol/modules/spec.ts'
import type { Host } from '../../../host/host.ts'
import { authorizationIn, basicAuthorization, sendHttp, withoutQuery, type HttpResponse } from '../../../host/web.ts'
import { badArguments, failure } from './failure.ts'
import { readFile } from './paths.ts'

type Client = Partial<Omit<ArgsOf<typeof getUrl>, 'url'>> & { timeout: number; validate_certs: boolean }

/** A GET, with what the modules that speak HTTP have in common. */
export function requestFor(address: string, client: Client): HttpRequest {
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address)) {
    throw badArguments(
      'The URL is malformed, or of a kind that is not supported.',
      'Start it with http:// or https://.',
    )
  }
  const inUrl = authorizationIn(new URL(address))
  const authorization = client.url_username ? basicAuthorization(client.url_username, client.url_password ?? '') : inUrl
  const headers: Record<string, string> = { 'user-agent': client.http_agent ?? 'nodemend' }
  if (authorization && client.force_basic_auth) headers.authorization = authorization
  for (const [name, value] of Object.entries(client.headers ?? {})) headers[name.toLowerCase()] = String(value)
  return {
    url: withoutCredentials(address),
    method: 'GET',
    headers,
    whenChallenged: authorization,
    followRedirects: true,
    timeout: client.timeout,
    useProxy: client.use_proxy ?? true,
    verify: client.validate_certs,
    clientCert: client.client_cert,
    clientKey: client.client_key,
  }
}

/** What a task registers is kept in the host's journal. */
export function withoutCredentials(address: string): string {
  return address.replace(/^(\w+:\/\/)[^/?#]*@/, '$1')
}

export async function download(address: string, client: Client, host: Host): Promise<HttpResponse> {
  if (!address.startsWith('file://')) return sendHttp(requestFor(address, client), host)
  const body = readFile(host, unescaped(address.replace(/^file:\/\/[^/]*/, '')))
  return {
    url: address,
    status: 200,
    reason: 'OK',
    headers: { 'content-length': String(body.length) },
    body,
    elapsed: 0,
  }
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

function unescaped(path: string): string {
  return path.replace(/(?:%[\da-f]{2})+/gi, (run) => Buffer.from(run.replaceAll('%', ''), 'hex').toString())
}
