import type { Planner, PlannerArgs } from '#agent/api/plan.ts'
import { sendHttp, type HttpResponse } from '#agent/os/web.ts'
import { isDict, orUndefined, type Dict } from '#lib/data.ts'
import { badArguments } from '#lib/errors.ts'
import type { HttpRequest } from '#protocol/change.ts'
import { wantedBy } from '../attributes.ts'
import { withPathFacts } from '../describe.ts'
import { expandPath } from '../paths.ts'
import { messageFor, requestFor, saveResponse, whyFailed } from '../request.ts'
import { onlyReads } from './methods.ts'
import type * as specs from './spec.ts'

type Args = PlannerArgs<typeof specs.uri>

const CONTENT_TYPES = { json: 'application/json', 'form-urlencoded': 'application/x-www-form-urlencoded' }

/** The keys by which a result steers the run, and which a server's headers must not set. */
const RESERVED = /^(?:changed|failed|skipped|unreachable|rc|json|content|warnings|_.*|ansible_.*)$/

export const uri: Planner<typeof specs.uri> = async (args, host) => {
  const exists = (path: string) => host.files.stat(expandPath(host, path)) !== undefined
  if (args.creates && exists(args.creates)) return { result: { stdout: `skipped, since '${args.creates}' exists` } }
  if (args.removes && !exists(args.removes)) {
    return { result: { stdout: `skipped, since '${args.removes}' does not exist` } }
  }
  const request = requestOf(args)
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

function requestOf(args: Args): HttpRequest {
  const method = args.method.toUpperCase()
  if (!/^[A-Z]+$/.test(method)) throw badArguments('`method` is not one word.', 'Give one such as GET or POST.')
  const request = requestFor(args.url, args)
  if (args.body_format !== 'raw') request.headers['content-type'] ??= CONTENT_TYPES[args.body_format]
  const isSafe = method === 'GET' || method === 'HEAD'
  const followRedirects = args.follow_redirects === 'all' || (args.follow_redirects === 'safe' && isSafe)
  const body = encodeBody(args)
  if (body !== undefined) request.headers['content-length'] = String(Buffer.byteLength(body))
  return { ...request, method, body, followRedirects, caPath: args.ca_path }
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
