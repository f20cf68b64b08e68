import { readKubelet } from '#agent/kubeadm/kubelet.ts'
import { liveSysctl } from '#agent/kubeadm/sysctls.ts'
import type { Dict } from '#lib/data.ts'
import { defineCollector, NODES } from '../collector.ts'

/** Each with the flag that overrides it. */
const KUBELET_SETTINGS = {
  clusterDNS: 'cluster-dns',
  clusterDomain: 'cluster-domain',
  cgroupDriver: 'cgroup-driver',
  maxPods: 'max-pods',
  failSwapOn: 'fail-swap-on',
  rotateCertificates: 'rotate-certificates',
  serverTLSBootstrap: 'rotate-server-certificates',
  evictionHard: 'eviction-hard',
  featureGates: 'feature-gates',
}
/** None whose default depends on the size of the machine. */
const SYSCTLS = [
  'fs.inotify.max_user_instances',
  'net.core.somaxconn',
  'net.ipv4.conf.all.rp_filter',
  'net.ipv4.ip_local_port_range',
  'net.ipv6.conf.all.disable_ipv6',
  'vm.max_map_count',
]

/** What hosts of one role usually have alike, by its name. What is not known is left out. */
export const traits = defineCollector({ on: NODES }, ({ host }): Record<string, string | undefined> => {
  const { files } = host
  const { flags, isConfigLost, ...kubelet } = readKubelet(host)
  const config = kubelet.config as Dict
  // A file that is lost or broken has a check of its own.
  const settings = isConfigLost ? [] : Object.entries(KUBELET_SETTINGS)
  const cgroups = files.list('/sys/fs/cgroup')
  return {
    'the kernel': liveSysctl(files, 'kernel.osrelease'),
    'the system': /^PRETTY_NAME="?([^"\n]*)/m.exec(files.readText('/etc/os-release') ?? '')?.[1],
    'the cgroup version': cgroups.length === 0 ? undefined : cgroups.includes('cgroup.controllers') ? 'v2' : 'v1',
    ...Object.fromEntries(settings.map(([key, flag]) => [`kubelet's ${key}`, flags[flag] ?? textOf(config[key])])),
    ...Object.fromEntries(SYSCTLS.map((name) => [name, liveSysctl(files, name)?.replace(/\s+/g, ' ')])),
  }
})

/** By the names of the Nodes, as their kubelets have reported them. */
export const runtimeVersions = defineCollector({ on: ['control-plane'], fromApi: true }, async ({ nodes }) =>
  Object.fromEntries(
    (await nodes()).map(({ metadata, status }) => [metadata.name, status?.nodeInfo?.containerRuntimeVersion]),
  ),
)

/** Spelt as the flag would be. */
function textOf(value: unknown): string {
  if (Array.isArray(value)) return value.join(',')
  if (typeof value !== 'object' || value === null) return String((value as string | undefined) ?? 'not set')
  return (
    Object.entries(value)
      .map((entry) => entry.join('='))
      .sort()
      .join(',') || 'not set'
  )
}
