import type { Host } from '#agent/api/host.ts'
import { runtimeRoot } from '#agent/kubeadm/disks.ts'
import { kubeletDriver } from '#agent/kubeadm/kubelet-driver.ts'
import { criSocket, readKubelet, runtimeService } from '#agent/kubeadm/kubelet.ts'
import { findEtcd } from '#agent/kubeadm/local-etcd.ts'
import { activeSwap, returningSwap } from '#agent/kubeadm/swap.ts'
import { forwardingSysctl, liveSysctl } from '#agent/kubeadm/sysctls.ts'
import { showUnit } from '#agent/os/systemd.ts'
import { messageOf } from '#lib/errors.ts'
import { within } from '#lib/stopping.ts'
import { defineCollector, WITH_KUBELET } from '../collector.ts'
import { diskOf, stateOf } from '../shared/services/collect.ts'
import { runtimeDriver } from './runtime-driver.ts'

const RUNTIME_SECONDS = 4

/** What would switch swap on at the next boot. */
export const swapAtBoot = defineCollector({ on: WITH_KUBELET }, ({ host }) => returningSwap(host))

export const system = defineCollector({ on: WITH_KUBELET }, async ({ host }) => {
  const { files } = host
  const runtime = host.containers()
  const service = runtimeService(criSocket(host), files)
  const engine = service.includes('docker') ? 'docker' : service
  const [unit, health, driver] = await Promise.all([
    showUnit(host, 'kubelet.service'),
    within(RUNTIME_SECONDS, runtime.sandboxes()).then(() => true as const, messageOf),
    within(RUNTIME_SECONDS, runtimeDriver(host, engine)).catch(() => undefined),
  ])
  const { rootDir } = readKubelet(host)
  const etcd = findEtcd(host)
  const isOn = (name: string) => liveSysctl(files, name) === '1'
  return {
    kubelet: stateOf(unit),
    runtime: { service: health === true ? service : await failing(host, service, engine), health },
    /** Devices in use, unless kubelet is set to bear them. */
    swap: activeSwap(host).map(({ path }) => path),
    forwarding: isOn(forwardingSysctl(host)),
    /** Absent while br_netfilter is not loaded. */
    bridgeFiltering: files.stat('/proc/sys/net/bridge') && isOn('net.bridge.bridge-nf-call-iptables'),
    cgroupDrivers: { kubelet: kubeletDriver(host), runtime: driver },
    disks: [rootDir, runtimeRoot(host), ...(etcd?.runs === 'static-pod' ? [etcd.dataDir] : [])].flatMap(diskOf),
  }
})

/** cri-dockerd fails with Docker too. A restart of Docker ends its containers, so it is named only if it is down. */
async function failing(host: Host, service: string, engine: string): Promise<string> {
  if (service === engine) return service
  const { LoadState, ActiveState } = await showUnit(host, `${engine}.service`)
  return LoadState !== 'not-found' && /^(?:inactive|failed|activating)$/.test(ActiveState ?? '') ? engine : service
}
