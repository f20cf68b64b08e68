import { basename } from 'node:path'
import type { Host } from '#agent/api/host.ts'
import { readClusterConfiguration } from '#agent/kubeadm/kubeadm-config.ts'
import { kubeletCommand } from '#agent/kubeadm/kubelet-command.ts'
import { runningService } from '#agent/kubeadm/running-service.ts'
import { findStaticPod, isControlPlane } from '#agent/kubeadm/static-pods.ts'
import { orUndefined } from '#lib/data.ts'
import { releaseIn } from '#lib/release.ts'
import { CONTROL_PLANE } from '#protocol/control-plane.ts'
import { defineCollector, NODES } from '../../collector.ts'

interface KubeletVersions {
  installed?: string
  running?: string
}

const SECONDS = 3

/** Those that the host's own files and programs have. */
export const versions = defineCollector({ on: NODES }, async ({ host }) => {
  const components = CONTROL_PLANE.filter((name) => name !== 'etcd').flatMap((name) => {
    const version = releaseIn(findStaticPod(host, name)?.pod.spec.containers[0]!.image)
    return version ? { name, version } : []
  })
  const [kubeadm, kubelet] = await Promise.all([
    host.live && isControlPlane(host) ? versionOf(host, 'kubeadm', 'version', '-o', 'short') : undefined,
    kubeletVersions(host),
  ])
  return { components, kubeadm, kubelet }
})

/** Those that the cluster has on record. */
export const clusterVersions = defineCollector({ on: ['control-plane'], fromApi: true }, async (context) => {
  const nodes = await context.nodes()
  const kubelets = nodes.map(
    ({ metadata, status }) => [metadata.name, releaseIn(status?.nodeInfo?.kubeletVersion)] as const,
  )
  const configured = releaseIn((await readClusterConfiguration(context.host))?.config.kubernetesVersion)
  return { configured, kubelets: Object.fromEntries(kubelets) }
})

/** The program is slow to start, so it is asked only if the Node may not tell: it is down, or its file was replaced. */
async function kubeletVersions(host: Host): Promise<KubeletVersions> {
  const [program = 'kubelet'] = kubeletCommand(host.files)
  // The unit may start a wrapper, which must not be run for an answer.
  if (!host.live || basename(program) !== 'kubelet') return {}
  const service = await runningService(host, 'kubelet').catch(() => undefined)
  const process = service && `/proc/${service.pid}/exe`
  const [loaded, onDisk] = [process && orUndefined(() => host.files.stat(process)), host.files.stat(program)]
  if (loaded && loaded.size === onDisk?.size && loaded.modified === onDisk.modified) return {}
  const [installed, running] = await Promise.all(
    [program, process].map(async (path) => path && versionOf(host, path, '--version')),
  )
  return { installed, running }
}

async function versionOf(host: Host, ...argv: string[]): Promise<string | undefined> {
  return releaseIn((await host.query(argv, { timeout: SECONDS }).catch(() => undefined))?.stdout)
}
