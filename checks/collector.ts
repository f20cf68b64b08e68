// What a collect.ts is written with.
import type { Host } from '#agent/api/host.ts'
import type { KubeReader } from '#agent/api/kube-api.ts'
import { statusOf } from '#agent/clients/kube-api.ts'
import type { Node } from '#agent/formats/kube-objects.ts'
import { WATCH_MS } from '#agent/kubeadm/run-end.ts'
import { once } from '#lib/data.ts'
import { messageOf, NodemendError } from '#lib/errors.ts'
import { within } from '#lib/stopping.ts'
import type { NodeHealth, Probe } from '#protocol/health.ts'
import type { Target } from '#protocol/network.ts'

/** A host's main role, or `none`. It is an `etcd-pod` too if it runs etcd as a static pod. */
export type HostKind = NodeHealth['role'] | 'etcd-pod'

export const NODES: HostKind[] = ['control-plane', 'worker']
export const EVERY_ROLE: HostKind[] = [...NODES, 'etcd', 'balancer']
/** The kubelet of a host of etcd need not belong to any cluster. */
export const WITH_KUBELET: HostKind[] = [...NODES, 'etcd-pod']

/** Reads one fact on a host. The fact has the name under which a collect.ts exports it, and holds no secret. */
export interface Collector<Fact = unknown> {
  on: HostKind[]
  /** It needs the API, so it has not failed if that is down. */
  fromApi?: boolean
  read: (context: FactContext) => Fact
}

/** What the collectors on a host share, so that nothing is asked twice. */
export interface FactContext {
  host: Host
  /** The ports of other hosts that the controller wants dialled. */
  targets: Target[]
  apiProbe: () => Promise<Probe>
  /** Fails at once where the probe has found the API down. */
  api: () => Promise<KubeReader>
  nodes: () => Promise<Node[]>
  /** Undefined where nothing can be dialled. */
  answers: (address: string, port: number) => Promise<boolean | undefined>
}

export function defineCollector<Fact>(where: Omit<Collector, 'read'>, read: Collector<Fact>['read']): Collector<Fact> {
  return { ...where, read }
}

export const DIAL_SECONDS = 2
/** For an answer of the runtime that only adds to a finding. */
export const RUNTIME_SECONDS = 3
/** The same for a list of containers, which may wait for the outcome of a restart. */
export const CONTAINERS_SECONDS = RUNTIME_SECONDS + WATCH_MS / 1000
const [PROBE_SECONDS, SECOND_PROBE_SECONDS] = [4, 2]
/** Nodes are busy now and then, not least with the collectors. So a slower answer is timed again, while there is time. */
const [QUICK_MS, RETIMING_MS] = [500, 3000]

export function openFactContext(host: Host, targets: Target[] = []): FactContext {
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
    targets,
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
  const attempt = async (seconds = PROBE_SECONDS) => {
    const started = Date.now()
    const health = await within(seconds, ask()).catch((error: Error) => error.message)
    return { health, milliseconds: Date.now() - started }
  }
  const deadline = Date.now() + RETIMING_MS
  const idleAtFirst = idleMilliseconds()
  let probe = await attempt()
  // An agent that was busy for most of the wait may have missed the answer itself.
  const wasBusy = idleMilliseconds() - idleAtFirst < probe.milliseconds / 2
  if (probe.health !== true && probe.milliseconds > QUICK_MS && wasBusy) return attempt(SECOND_PROBE_SECONDS)
  for (
    let tries = 1;
    probe.health === true && probe.milliseconds > QUICK_MS && (tries < 2 || Date.now() < deadline);
    tries++
  )
    probe = await attempt()
  return probe
}

/** Not a number under a runtime that does not count it. */
function idleMilliseconds(): number {
  return performance.eventLoopUtilization?.().idle || NaN
}
