import { dirname } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { isDict, parseJson } from '#lib/data.ts'
import { messageOf, NodemendError } from '#lib/errors.ts'
import type { Files } from '../api/host.ts'
import type { KubeApi } from '../api/kube-api.ts'
import type { HttpAnswer } from '../api/network.ts'
import { FIELD_MANAGER } from '../formats/fields.ts'
import { ADMIN_CONF, readCredentials } from '../kubeadm/credentials.ts'
import { openAddress, serverIn } from '../kubeadm/named-cluster.ts'
import { apiServerOrigin, findStaticPod, flagsOf, isControlPlane } from '../kubeadm/static-pods.ts'
import { httpRequest } from '../os/http.ts'
import { openEtcd } from './etcd.ts'

export class ApiError extends NodemendError {
  readonly status: number
  /** The server's own words. */
  readonly reason: string
  /** The pause that the server asks for, in milliseconds. */
  readonly pause: number

  constructor(asked: string, status: number, reason: string, pause: number) {
    const hint = status === 429 ? 'The API server may be overloaded; try later.' : "The API server's log may say more."
    super('api-error', `${asked} was answered with ${status}: ${reason}`, { hint })
    this.status = status
    this.reason = reason
    this.pause = pause
  }
}

/** The HTTP status behind an `api-error`. */
export function statusOf(error: unknown): number | undefined {
  return error instanceof ApiError ? error.status : undefined
}

export function answered(...statuses: number[]) {
  return (error: unknown) => statuses.includes(statusOf(error) ?? 0)
}

/** Since 1.25 the server then refuses a misspelt field, which it would otherwise drop. */
const DRY_RUN = '?dryRun=All&fieldValidation=Strict'
const PAGE_SIZE = '500'
const READ_SECONDS = 6
/** A write may have to wait for admission webhooks. */
const WRITE_SECONDS = 15
/** How long a throttled read waits in all, and the first pause if the server names none. */
const [THROTTLED_MS, FIRST_PAUSE_MS] = [10_000, 100]
const STORAGE_TROUBLE = /etcdserver:|\[-\]etcd|rpc error|context deadline exceeded|storage is \(re\)initializing/

/** Of the host's own API server, unless the origin of one `elsewhere` is given, or `kubeconfig` is a cluster's address. */
export function openKubeApi(files: Files, ask = httpRequest, kubeconfig = ADMIN_CONF, elsewhere?: string): KubeApi {
  const send = (method: string, path: string, json?: object, type?: string) => {
    const attempt = () => request(files, ask, kubeconfig, { method, path, json, type }, elsewhere)
    // A write is left to its caller, since a disruption budget answers with 429 too.
    return method === 'GET' ? whileThrottled(attempt) : attempt()
  }
  const json = async <T>(...sent: Parameters<typeof send>) => JSON.parse(await send(...sent)) as T
  const get = <T>(path: string) => json<T>('GET', path).catch(tolerate(404))
  return {
    get,
    async list<T>(path: string, query = {}) {
      const items: T[] = []
      let next = ''
      do {
        const search = new URLSearchParams({ ...query, limit: PAGE_SIZE, continue: next }).toString()
        const page = await get<{ items: T[] | null; metadata?: { continue?: string } }>(`${path}?${search}`)
        items.push(...(page?.items ?? []))
        next = page?.metadata?.continue ?? ''
      } while (next)
      return items
    },
    text: (path) => send('GET', path),
    dryRun(write, path, object) {
      if (write === 'create') return json('POST', dirname(path) + DRY_RUN, object)
      if (write === 'replace') return json('PUT', path + DRY_RUN, object)
      return json('PATCH', path + DRY_RUN, object, `application/${write}-patch+json`)
    },
    create: (path, object) => json('POST', dirname(path), object),
    replace: (path, object) => json('PUT', path, object),
    post: (path, object) => json('POST', path, object),
    async delete(path, uid, options) {
      await send('DELETE', path, uid ? { ...options, preconditions: { uid } } : options).catch(tolerate(404, 409))
    },
  }
}

async function whileThrottled(read: () => Promise<string>): Promise<string> {
  for (let waited = 0; ;) {
    try {
      return await read()
    } catch (error) {
      if (!(error instanceof ApiError) || error.status !== 429) throw error
      const pause = error.pause || waited || FIRST_PAUSE_MS
      waited += pause
      if (waited > THROTTLED_MS) throw error
      await sleep(pause)
    }
  }
}

function tolerate(...statuses: number[]) {
  return (error: unknown): undefined => {
    if (!answered(...statuses)(error)) throw error
  }
}

/** The files are read for each request, since a repair changes them while it waits. */
async function request(
  files: Files,
  ask: typeof httpRequest,
  kubeconfig: string,
  { method, path, json, type }: { method: string; path: string; json?: object; type?: string },
  elsewhere: string | undefined,
): Promise<string> {
  const named = serverIn(kubeconfig) === undefined ? undefined : openAddress(files, kubeconfig)
  const origin = named?.origin ?? elsewhere ?? ownOrigin(files)
  const whyHopeless = async () => (named || elsewhere ? undefined : leaderlessEtcd(files))
  let answer: HttpAnswer
  try {
    const { token, tls } = named ?? ownCredentials(files, kubeconfig)
    answer = await ask(origin + path, {
      method,
      json,
      headers: {
        'user-agent': FIELD_MANAGER,
        ...(token && { authorization: `Bearer ${token}` }),
        ...(type && { 'content-type': type }),
      },
      tls,
      seconds: method === 'GET' ? READ_SECONDS : WRITE_SECONDS,
      whyHopeless,
    })
  } catch (error) {
    throw unreachable(`${origin}: ${messageOf(error)}`)
  }
  const { status, body, retryAfter = 0 } = answer
  if (status < 300) return body
  const reason = reasonIn(body)
  if (status === 401) throw unreachable(`${origin} rejects the credentials of ${named?.kubeconfig ?? kubeconfig}`)
  // A server that has started without its etcd knows no roles, and so forbids everything.
  const hopeless = status === 403 && (await whyHopeless())
  if (hopeless) throw unreachable(`${origin} forbids the request, and ${hopeless}`)
  const lostStorage = status === 504 || (status >= 429 && STORAGE_TROUBLE.test(reason))
  const aboutOthers = /\/log(?:\?|$)/.test(path) || reason.includes('webhook')
  if (lostStorage && !aboutOthers) throw unreachable(`${origin} cannot reach etcd: ${reason}`)
  throw new ApiError(`${method} ${path.split('?')[0]}`, status, reason, retryAfter * 1000)
}

async function leaderlessEtcd(files: Files): Promise<string | undefined> {
  const metrics = await openEtcd(files)
    .metrics()
    .catch(() => '')
  return /^etcd_server_has_leader 0$/m.test(metrics) ? 'its etcd has no leader' : undefined
}

function ownCredentials(files: Files, kubeconfig: string) {
  const { token, ca, cert, key } = readCredentials(files, kubeconfig)
  // Every API server certificate has this name, also one that lacks the node's present address.
  return { token, tls: { ca, cert, key, servername: 'kubernetes' } }
}

function ownOrigin(files: Files): string {
  const server = findStaticPod({ files }, 'kube-apiserver')
  if (server) return apiServerOrigin(flagsOf(server))
  throw unreachable(isControlPlane({ files }) ? 'its manifest is lost' : 'this host is not a control plane')
}

function reasonIn(body: string): string {
  const status = parseJson(body)
  // A health report lists what passed, too.
  if (!isDict(status))
    return body
      .replace(/^\[\+\].*\n/gm, '')
      .trim()
      .slice(0, 500)
  const { message, details } = status as { message?: string; details?: { causes?: { message?: string }[] } }
  const causes = (details?.causes ?? []).map((cause) => cause.message ?? '')
  return [message, ...causes.filter((cause) => !message?.includes(cause))].join(' ')
}

function unreachable(why: string): NodemendError {
  return new NodemendError('api-unreachable', `The Kubernetes API is out of reach: ${why}`, {
    hint: 'Run `nodemend doctor` to see what is wrong with the control plane.',
  })
}
