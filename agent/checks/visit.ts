import { once } from '../../protocol/data.ts'
import { messageOf, NodemendError } from '../../protocol/errors.ts'
import type { Probe } from '../../protocol/health.ts'
import type { Node } from '../formats/kube-objects.ts'
import type { Host } from '../host/host.ts'
import { statusOf, type KubeReader } from '../host/kube-api.ts'

/** What the readers of one visit share, so that nothing is asked twice. */
export interface Visit {
  host: Host
  apiProbe: () => Promise<Probe>
  /** Fails at once where the probe has found the API down. */
  api: () => Promise<KubeReader>
  nodes: () => Promise<Node[]>
  /** Undefined where nothing can be dialled. */
  answers: (address: string, port: number) => Promise<boolean | undefined>
}

export const DIAL_SECONDS = 2
const PROBE_SECONDS = 4
/** Nodes are busy now and then, not least with this visit. So a slower answer is timed again, while there is time. */
const [QUICK_MS, RETIMING_MS] = [500, 3000]

export function beginVisit(host: Host): Visit {
  let hasAnswered = false
  const apiProbe = once(async () => {
    const api = host.api()
    const failing = (error: unknown) => {
      hasAnswered = statusOf(error) !== undefined
      return messageOf(error)
    }
    return timed(() => api.text('/readyz').then(() => true, failing))
  })
  const api = once(async () => {
    // One that fails some check of its readiness may still serve objects.
    const { health } = await apiProbe()
    if (health === true || hasAnswered) return host.api()
    throw new NodemendError('api-unreachable', 'the Kubernetes API is down')
  })
  const dialled = new Map<string, Promise<boolean>>()
  return {
    host,
    apiProbe,
    api,
    nodes: once(async () => (await api()).list<Node>('/api/v1/nodes')),
    async answers(address, port) {
      const key = `${address} ${port}`
      if (host.live && !dialled.has(key)) dialled.set(key, host.network().canConnect(address, port, DIAL_SECONDS))
      return dialled.get(key)
    },
  }
}

export async function timed(ask: () => Promise<true | string>): Promise<Probe> {
  const attempt = async () => {
    const started = Date.now()
    const health = await within(PROBE_SECONDS, ask()).catch((error: Error) => error.message)
    return { health, milliseconds: Date.now() - started }
  }
  const deadline = Date.now() + RETIMING_MS
  let probe = await attempt()
  for (
    let tries = 1;
    probe.health === true && probe.milliseconds > QUICK_MS && (tries < 2 || Date.now() < deadline);
    tries++
  )
    probe = await attempt()
  return probe
}

export async function within<T>(seconds: number, work: T | Promise<T>): Promise<T> {
  let timer: NodeJS.Timeout | undefined
  const late = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new NodemendError('timeout', `no answer in ${seconds} s`)), seconds * 1000)
  })
  return Promise.race([work, late]).finally(() => clearTimeout(timer))
}
