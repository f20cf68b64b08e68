import { CONTROL_PLANE } from '../../protocol/control-plane.ts'
import type { RunningPod, Sections } from '../../protocol/health.ts'
import { readKubelet, runningKubeletFlags } from '../cluster/kubelet.ts'
import { containersOf, differenceFromRunning } from '../cluster/running-pods.ts'
import { runningService } from '../cluster/running-service.ts'
import { findStaticPod, findStrayManifests, readStaticPods } from '../cluster/static-pods.ts'
import type { Container } from '../host/containers.ts'
import type { Host } from '../host/host.ts'
import type { Visit } from './visit.ts'

/** The start of a service is known only roughly. */
const SLACK_MS = 2000

export function manifests({ host }: Visit): Sections['manifests'] {
  const strays = findStrayManifests(host)
  return readStaticPods(host).map(({ path, name }) => {
    return { path, pod: name, original: strays.find(({ stray }) => stray.path === path)?.original.path }
  })
}

export function pods({ host }: Visit): Promise<RunningPod[]> {
  const present = CONTROL_PLANE.flatMap((name) => findStaticPod(host, name) ?? [])
  return Promise.all(
    present.map(async (pod) => {
      const [containers, difference] = await Promise.all([containersOf(host, pod), differenceFromRunning(host, pod)])
      const running = containers.find(({ state }) => state === 'running')
      const ended = containers.find(({ state }) => state === 'exited')
      const log = ended && (await endOfLog(host, ended))
      return {
        name: pod.name,
        running: running !== undefined,
        started: running?.started ?? 0,
        restarts: Number(containers[0]?.annotations['io.kubernetes.container.restartCount'] ?? 0),
        difference,
        lastWords: running ? undefined : log?.lines.at(-1)?.slice(-300),
        lostLease: log?.lines.some((line) => /leader ?election lost/i.test(line)) ? log.modified : undefined,
      }
    }),
  )
}

export async function kubeletChanges({ host }: Visit): Promise<string[]> {
  const [running, service] = await Promise.all([runningKubeletFlags(host), runningService(host, 'kubelet')])
  if (!running || !service) return []
  const { flags, configFiles, kubeconfig } = readKubelet(host)
  const changed = Object.keys({ ...flags, ...running }).filter((name) => flags[name] !== running[name])
  const newer = [...configFiles, kubeconfig].filter((path) => {
    const modified = host.files.stat(path)?.modified ?? 0
    // kubelet writes its own kubeconfig when it bootstraps.
    const isOwn =
      path === kubeconfig &&
      /client-certificate: /.test(host.files.readText(path) ?? '') &&
      modified < service.started + 60_000
    return modified > service.started + SLACK_MS && modified < Date.now() + SLACK_MS && !isOwn
  })
  return [
    ...changed.map((name) => `runs with another --${name} than its files give`),
    ...newer.map((path) => `was started before ${path} last changed`),
  ]
}

/** A log may be large, so it is not read whole. */
async function endOfLog(host: Host, { pod, name, annotations }: Container) {
  const attempt = annotations['io.kubernetes.container.restartCount']
  const path = `/var/log/pods/${pod.namespace}_${pod.name}_${pod.uid}/${name}/${attempt}.log`
  const { stdout } = await host.query(['tail', '-n', '200', path])
  const lines = stdout.split('\n').flatMap((line) => line.replace(/^\S+ std\w+ \w /, '').trim() || [])
  return { lines, modified: host.files.stat(path)?.modified }
}
