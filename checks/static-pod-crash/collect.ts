import { errorLines } from '#agent/formats/log-lines.ts'
import { logOf, readContainerLog } from '#agent/kubeadm/failed-container.ts'
import { listContainers } from '#agent/kubeadm/running-pods.ts'
import { findStaticPod } from '#agent/kubeadm/static-pods.ts'
import { defineCollector } from '../collector.ts'

const RECENT_LINES = 200

/** The latest errors of an API server that runs and is not ready. */
export const apiErrors = defineCollector({ on: ['control-plane'] }, async ({ host, apiProbe }) => {
  const pod = findStaticPod(host, 'kube-apiserver')
  if (!pod || !host.live || (await apiProbe()).health === true) return []
  const running = (await listContainers(host, pod).catch(() => [])).find(({ state }) => state === 'running')
  return running ? errorLines((await readContainerLog(host, logOf(running))).slice(-RECENT_LINES)) : []
})
