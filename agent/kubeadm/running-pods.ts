import { isDeepStrictEqual } from 'node:util'
import { CONTROL_PLANE } from '#protocol/control-plane.ts'
import type { Container, Sandbox } from '../api/containers.ts'
import type { Host } from '../api/host.ts'
import type { Wait } from '../api/plan.ts'
import { readProcess, type Process } from './container-process.ts'
import { changedSince, containerStart, findStaleCredential } from './stale-credentials.ts'
import { commandOf, findStaticPod, localOrigin, readStaticPods, type StaticPod } from './static-pods.ts'
import { HELD_STOPPED, refuseStopped } from './stopped-pods.ts'

export interface Difference {
  /** Follows the pod's name: "runs with other arguments than its manifest has". */
  reason: string
  /** kubelet acts on a changed manifest by itself, but not on a changed certificate or kubeconfig. */
  needsRestart: boolean
}

/** kubelet rescans every 20 s and gives the old pod 30 s to end. */
const SETTLE_SECONDS = 240
const RESCAN_MS = 22_000

/** How the pod that runs differs from its manifest, certificates and kubeconfig, if it does. */
export async function compareWithRunning(host: Host, pod: StaticPod): Promise<Difference | undefined> {
  if (pod.stopped) return { reason: HELD_STOPPED, needsRestart: false }
  const containers = await listContainers(host, pod)
  const container = containers.find(({ state }) => state === 'running') ?? containers[0]
  if (!container) return { reason: 'has not been started', needsRestart: false }
  const process = readProcess(host, container)
  if (!process && container.state === 'running')
    return { reason: 'has a process whose arguments neither the runtime nor /proc shows', needsRestart: false }
  const edited = processDifference(pod, process) ?? (await annotationDifference(host, pod, container))
  if (edited) return { reason: edited, needsRestart: false }
  if (container.state === 'exited')
    return { reason: `has exited with status ${container.exitCode}`, needsRestart: true }
  const stale = await findStaleCredential(host, pod, containerStart(container))
  if (stale) return { reason: stale, needsRestart: true }
  return container.state === 'running' ? undefined : { reason: 'is starting', needsRestart: false }
}

/** Whether a process still runs with the arguments or variables of an earlier manifest. */
export async function runsOutdated(host: Host, pod: StaticPod): Promise<boolean> {
  const containers = await listContainers(host, pod)
  return containers.some(
    (container) => container.state === 'running' && processDifference(pod, readProcess(host, container)),
  )
}

/** By name, how each static pod besides the control plane's own, such as kube-vip, is behind its credentials. */
export async function podsWithStaleCredentials(host: Host): Promise<Record<string, string>> {
  const found: Record<string, string> = {}
  for (const pod of readStaticPods(host).filter(({ name }) => !CONTROL_PLANE.includes(name))) {
    const newest = (await listContainers(host, pod)).find(({ state }) => state !== 'exited')
    const stale = newest && (await findStaleCredential(host, pod, containerStart(newest)))
    if (stale) found[pod.name] = stale
  }
  return found
}

/** The instances of the pod's first container, newest first. */
export async function listContainers(host: Host, pod: StaticPod): Promise<Container[]> {
  const runtime = host.containers()
  const name = pod.pod.spec.containers[0]!.name
  return instancesOf(pod, ...(await Promise.all([runtime.containers(name), runtime.sandboxes()])))
}

export function instancesOf({ name, pod }: StaticPod, containers: Container[], sandboxes: Sandbox[]): Container[] {
  const fromFiles = sandboxes.filter(({ annotations }) => annotations['kubernetes.io/config.source'] === 'file')
  return containers.filter(
    (each) =>
      each.name === pod.spec.containers[0]!.name &&
      each.pod.namespace === (pod.metadata.namespace ?? 'default') &&
      each.pod.name.startsWith(`${name}-`) &&
      fromFiles.some(({ id }) => id === each.sandboxId),
  )
}

function processDifference({ name, pod }: StaticPod, process: Process | undefined): string | undefined {
  if (!process) return undefined
  // Programs such as nginx overwrite what /proc shows of them. kubeadm's four do not.
  const isExact = !process.fromProc || CONTROL_PLANE.includes(name)
  return (isExact ? startDifference(pod, process) : undefined) ?? leftOverProxies(pod, process)
}

function startDifference(pod: StaticPod['pod'], process: Process): string | undefined {
  const { command, env } = pod.spec.containers[0]!
  const wanted = commandOf(pod)
  // Without a command, the image's entry point comes first. kubelet fills in each $(NAME).
  const actual = command ? process.args : process.args.slice(process.args.length - wanted.length)
  const filledIn = wanted.map((word, index) => (word.includes('$(') ? actual[index] : word))
  if (!isDeepStrictEqual(filledIn, actual)) return 'runs with other arguments than its manifest has'

  const declared = new Map((env ?? []).map((variable) => [variable.name, variable]))
  for (const { name, value, valueFrom } of declared.values()) {
    const literal = !valueFrom && !String(value).includes('$(')
    if (literal && !process.env.includes(`${name}=${value ?? ''}`))
      return `runs without its manifest's value of ${name}`
  }
  return undefined
}

/** The image and the runtime add variables of their own, so only these can be told to be left over. */
function leftOverProxies(pod: StaticPod['pod'], process: Process): string | undefined {
  const declared = new Set(pod.spec.containers[0]!.env?.map(({ name }) => name))
  const names = process.env.map((entry) => entry.split('=')[0]!)
  const leftOver = names.filter((name) => /_proxy$/i.test(name) && !declared.has(name))
  return leftOver.length > 0 ? `still runs with ${leftOver.join(', ')}` : undefined
}

async function annotationDifference(host: Host, { pod }: StaticPod, container: Container): Promise<string | undefined> {
  const sandbox = (await host.containers().sandboxes()).find(({ id }) => id === container.sandboxId)
  const changed = Object.entries(pod.metadata.annotations ?? {}).find(
    ([key, value]) => !key.startsWith('kubernetes.io/config.') && sandbox?.annotations[key] !== value,
  )
  return changed && `runs without its manifest's value of ${changed[0]}`
}

/** A process does not show every edit, such as that of an image, so the old one proves nothing until kubelet has looked. */
export async function awaitsKubelet(host: Host, pod: StaticPod): Promise<string | undefined> {
  if (!changedSince(host, [pod.path], Date.now() - RESCAN_MS)) return undefined
  const running = (await listContainers(host, pod)).find(({ state }) => state === 'running')
  const isFresh = running && changedSince(host, [pod.path], running.started)
  return isFresh ? `kubelet may not have read ${pod.path} yet` : undefined
}

/** Until the pod runs as its files say, and is healthy unless it cannot be yet. It needs no API. */
export function staticPodSettles(host: Host, component: string, healthy = true): Wait {
  return {
    what: `${component} to run as its files say${healthy ? ' and be healthy' : ''}`,
    timeout: SETTLE_SECONDS,
    hint: `Look at \`journalctl -u kubelet\` and the logs in /var/log/pods/kube-system_${component}-*.`,
    async until() {
      const pod = findStaticPod(host, component)
      if (!pod) return 'it has no manifest'
      if (pod.stopped) refuseStopped(host, [component])
      const difference = await compareWithRunning(host, pod)
      if (difference) return `it ${difference.reason}`
      return (await awaitsKubelet(host, pod)) ?? (!healthy || health(host, pod))
    },
  }
}

/** Asks what kubelet's probe asks. etcd's probe can pass without quorum, so etcd is asked itself. */
async function health(host: Host, { name, pod }: StaticPod): Promise<true | string> {
  if (name === 'etcd') return host.etcd().health()
  const { readinessProbe, livenessProbe, ports } = pod.spec.containers[0]!
  const probe = (readinessProbe ?? livenessProbe)?.httpGet
  if (!probe || !pod.spec.hostNetwork) return true
  const port = ports?.find((each) => each.name === probe.port)?.containerPort ?? probe.port
  const origin = localOrigin(probe.host, String(port)).replace('https', probe.scheme?.toLowerCase() ?? 'http')
  const url = new URL(probe.path ?? '/', origin).href
  const { status, body } = await host.network().probe(url, { seconds: 3 })
  return status < 400 || `${url} answers ${status} ${body.match(/^\[-\].*/gm)?.join(', ') ?? ''}`.trim()
}
