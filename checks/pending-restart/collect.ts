import { readKubelet, runningKubeletFlags } from '#agent/kubeadm/kubelet.ts'
import { podsWithStaleCredentials } from '#agent/kubeadm/running-pods.ts'
import { runningService } from '#agent/kubeadm/running-service.ts'
import { defineCollector, WITH_KUBELET } from '../collector.ts'

/** The start of a service is known only roughly. */
const SLACK_MS = 2000

/** By name, how each of the other static pods is behind a credential that it mounts. */
export const stalePods = defineCollector({ on: ['control-plane'] }, ({ host }) => podsWithStaleCredentials(host))

/** How the kubelet that runs differs from its files. */
export const kubeletChanges = defineCollector({ on: WITH_KUBELET }, async ({ host }) => {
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
})
