import type { Host, Planner, PlannerArgs } from '#agent/api/plan.ts'
import { sendHttp, type HttpResponse } from '#agent/os/web.ts'
import { isDict, orUndefined, type Dict } from '#lib/data.ts'
import { badArguments, refuseBoth } from '#lib/errors.ts'
import type { HttpRequest } from '#protocol/change.ts'
import { wantedBy } from '../attributes.ts'
import { withPathFacts } from '../describe.ts'
import { expandPath, readFile } from '../paths.ts'
import { messageFor, requestFor, saveResponse, whyFailed } from '../request.ts'
import { onlyReads } from './methods.ts'
import { encodeForm } from './multipart.ts'
import type * as specs from './spec.ts'

type Args = PlannerArgs<typeof specs.uri>

const CONTENT_TYPES: Record<string, string> = {
  json: 'application/json',
  'form-urlencoded': 'application/x-www-form-urlencoded',
}
const REDIRECTED: Record<string, string[]> = { safe: ['GET', 'HEAD'], urllib2: ['GET', 'HEAD', 'POST'] }

/** The keys by which a result steers the run, and which a server's headers must not set. */
const RESERVED = /^(?:changed|failed|skipped|unreachable|rc|json|content|warnings|_.*|ansible_.*)$/

export const uri: Planner<typeof specs.uri> = async (args, host) => {
  const exists = (path: string) => host.files.stat(expandPath(host, path)) !== undefined
  if (args.creates && exists(args.creates)) return { result: { stdout: `skipped, since '${args.creates}' exists` } }
  if (args.removes && !exists(args.removes)) {
    return { result: { stdout: `skipped, since '${args.removes}' does not exist` } }
  }
  const request = await requestOf(args, host)
  if (!onlyReads(request.method)) {
    if (args.dest)
      throw badArguments(`\`dest\` does not go with ${request.method}.`, 'Register the content, and copy it.')
    return {
      changes: [{ kind: 'http', request }],
      result: ([response]) =>
        isDict(response) && 'status' in response
          ? resultOf(response as unknown as HttpResponse<string>, request, args)
          : {},
    }
  }

  const response = await sendHttp(request, host)
  const result = resultOf(response, request, args)
  if (!args.dest || result.failed || response.status < 0 || response.status === 304) return { result }
  const wanted = await wantedBy(args, host)
  const { changes, dest } = await saveResponse(host, expandPath(host, args.dest), response, { ...args, wanted })
  return { changes, result: withPathFacts(host, dest, { ...result, path: dest }) }
}

async function requestOf(args: Args, host: Host): Promise<HttpRequest> {
  refuseBoth(args, 'body', 'src')
  const method = args.method.toUpperCase()
  if (!/^[A-Z]+$/.test(method)) throw badArguments('`method` is not one word.', 'Give one such as GET or POST.')
  const request = requestFor(args.url, args, host)
  const load = (name: string) =>
    args.offered ? host.body(args.offered[name]!) : readFile(host, expandPath(host, name))
  const form = args.body_format === 'form-multipart' && !args.src ? await encodeForm(args.body, load) : undefined
  const body = args.src ? await load(args.src) : (form?.body ?? encodeBody(args))
  const type = form?.type ?? request.headers['content-type'] ?? CONTENT_TYPES[args.body_format]
  if (type) request.headers['content-type'] = type
  if (body !== undefined) request.headers['content-length'] = String(Buffer.byteLength(body))
  const followRedirects =
    args.follow_redirects === 'all' || Boolean(REDIRECTED[args.follow_redirects]?.includes(method))
  const socketPath = args.unix_socket && host.files.absolute(expandPath(host, args.unix_socket))
  return { ...request, method, body, followRedirects, socketPath, caPath: args.ca_path }
}

function encodeBody({ body, body_format }: Args): string | undefined {
  if (body === undefined || typeof body === 'string') return body
  if (body_format === 'json') return JSON.stringify(body)
  const pairs: unknown = isDict(body) ? Object.entries(body) : body
  if (body_format === 'raw' || !Array.isArray(pairs) || !pairs.every(Array.isArray)) {
    throw badArguments('`body` is not text.', 'Set `body_format: json`, or `form-urlencoded` for a mapping or pairs.')
  }
  const form = new URLSearchParams()
  for (const [name, values] of pairs) {
    for (const value of [values].flat()) if (value !== null) form.append(String(name), String(value))
  }
  return form.toString()
}

function resultOf(response: HttpResponse<Buffer | string>, request: HttpRequest, args: Args): Dict {
  const { url, status, headers, body, elapsed } = response
  const named = Object.entries(headers).map(([name, value]) => [name.replaceAll('-', '_'), value] as const)
  const isJson = /[/+](?:json|javascript)\s*(?:;|$)/i.test(headers['content-type'] ?? '')
  const isExpected = args.status_code.includes(status)
  const { location } = headers
  return {
    ...Object.fromEntries(named.filter(([name]) => !RESERVED.test(name))),
    ...(location && URL.canParse(location, url) && { location: new URL(location, url).href }),
    ...cookiesIn(headers['set-cookie']),
    url,
    status,
    elapsed,
    redirected: url !== request.url,
    msg: isExpected ? messageFor(response) : `${whyFailed(response)} Expected: ${args.status_code.join(' or ')}.`,
    ...(args.return_content && { content: body.toString() }),
    ...(isJson && { json: orUndefined((): unknown => JSON.parse(body.toString())) }),
    ...(!isExpected && { failed: true }),
  }
}

function cookiesIn(header = ''): Dict {
  const pairs = [...header.matchAll(/(?:^|, )([^\s;,=]+)=([^;,]*)/g)].map(([, name, value]) => [name!, value!] as const)
  return { cookies: Object.fromEntries(pairs), cookies_string: pairs.map((pair) => pair.join('=')).join('; ') }
}
