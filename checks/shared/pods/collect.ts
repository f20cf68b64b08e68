import { decisiveLines } from '#agent/formats/log-lines.ts'
import { logOf, readContainerLog, restartsOf } from '#agent/kubeadm/failed-container.ts'
import { compareWithRunning, listContainers } from '#agent/kubeadm/running-pods.ts'
import { controlPlanePods } from '#agent/kubeadm/static-pods.ts'
import { defineCollector } from '../../collector.ts'

/** The static pods of the control plane. */
export const pods = defineCollector({ on: ['control-plane', 'etcd-pod'] }, ({ host }) => {
  const present = controlPlanePods(host)
  return Promise.all(
    present.map(async (pod) => {
      const [containers, difference] = await Promise.all([listContainers(host, pod), compareWithRunning(host, pod)])
      const running = containers.find(({ state }) => state === 'running')
      const ended = containers.find(({ state }) => state === 'exited')
      const log = ended ? await readContainerLog(host, logOf(ended)) : []
      return {
        name: pod.name,
        running: running !== undefined,
        started: running?.started ?? 0,
        restarts: containers[0] ? restartsOf(containers[0]) : 0,
        /** How it differs from its files, or why it does not run. */
        difference: difference?.reason,
        lastWords: running ? undefined : decisiveLines(log).at(-1),
        /** When an instance last ended for a lost leader election. */
        lostLease: log.some((line) => /leader ?election lost/i.test(line)) ? ended!.finished : undefined,
      }
    }),
  )
})
