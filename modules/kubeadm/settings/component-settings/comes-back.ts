// Waits for a component after a change, and gives up early on one that keeps ending.
import type { Host, Wait } from '#agent/api/plan.ts'
import { decisiveLines } from '#agent/formats/log-lines.ts'
import { logOf, readContainerLog } from '#agent/kubeadm/failed-container.ts'
import { readLastRun } from '#agent/kubeadm/last-run.ts'
import { listContainers, staticPodSettles } from '#agent/kubeadm/running-pods.ts'
import { findStaticPod } from '#agent/kubeadm/static-pods.ts'
import { refuse } from '#lib/errors.ts'

const STAYS_UP_MS = 5000

/** Only a process that started after `since` counts as failed. */
export function comesBack(host: Host, component: string, since: number, timeout: number): Wait {
  const settles = staticPodSettles(host, component)
  const newest = async () => (await listContainers(host, findStaticPod(host, component)!))[0]
  return {
    ...settles,
    timeout,
    async until() {
      const run = await readLastRun(host, findStaticPod(host, component)!)
      // Its first start may have met a port that the old process still had.
      if (run && !run.runsAgain && !run.wasStopped && run.restarts > 0 && run.started > since)
        refuse(`${component} ${run.end}: ${decisiveLines(run.lines).join('\n')}`, 'Correct that setting.')
      const state = await settles.until()
      if (state !== true) return state
      // Without the right keys it is ready, and reads no Secret.
      if (component === 'kube-apiserver') await host.api().text('/api/v1/secrets?limit=100')
      return Date.now() - (await newest())!.started > STAYS_UP_MS || 'it has only just started'
    },
    async evidence() {
      const container = await newest()
      const lines = container ? decisiveLines(await readContainerLog(host, logOf(container))) : []
      return lines.length > 0 ? ['Its log says:', ...lines].join('\n') : ''
    },
  }
}
