import type { Container } from '#agent/api/containers.ts'
import type { Host } from '#agent/api/host.ts'
import { compareWithRunning, listContainers } from '#agent/kubeadm/running-pods.ts'
import { findStaticPod } from '#agent/kubeadm/static-pods.ts'
import { CONTROL_PLANE } from '#protocol/control-plane.ts'
import { defineCollector } from '../../collector.ts'

/** The static pods of the control plane. */
export const pods = defineCollector({ on: ['control-plane', 'etcd-pod'] }, ({ host }) => {
  const present = CONTROL_PLANE.flatMap((name) => findStaticPod(host, name) ?? [])
  return Promise.all(
    present.map(async (pod) => {
      const [containers, difference] = await Promise.all([listContainers(host, pod), compareWithRunning(host, pod)])
      const running = containers.find(({ state }) => state === 'running')
      const ended = containers.find(({ state }) => state === 'exited')
      const log = ended && (await endOfLog(host, ended))
      return {
        name: pod.name,
        running: running !== undefined,
        started: running?.started ?? 0,
        restarts: Number(containers[0]?.annotations['io.kubernetes.container.restartCount'] ?? 0),
        /** How it differs from its files, or why it does not run. */
        difference: difference?.reason,
        lastWords: running ? undefined : log?.lines.at(-1)?.slice(-300),
        /** When an instance last ended for a lost leader election. */
        lostLease: log?.lines.some((line) => /leader ?election lost/i.test(line)) ? log.modified : undefined,
      }
    }),
  )
})

/** A log may be large, so it is not read whole. */
async function endOfLog(host: Host, { pod, name, annotations }: Container) {
  const attempt = annotations['io.kubernetes.container.restartCount']
  const path = `/var/log/pods/${pod.namespace}_${pod.name}_${pod.uid}/${name}/${attempt}.log`
  const { stdout } = await host.query(['tail', '-n', '200', path])
  const lines = stdout.split('\n').flatMap((line) => line.replace(/^\S+ std\w+ \w /, '').trim() || [])
  return { lines, modified: host.files.stat(path)?.modified }
}
