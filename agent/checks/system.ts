import { messageOf, NodemendError } from '../../protocol/errors.ts'
import type { Disk, Sections, Service, SystemHealth } from '../../protocol/health.ts'
import { balancersOf } from '../cluster/api-route.ts'
import { findVips } from '../cluster/balancers.ts'
import { newerKernel, withBootEntry } from '../cluster/boot-entry.ts'
import { criSocket, readKubelet, runtimeService } from '../cluster/kubelet.ts'
import { findEtcd } from '../cluster/local-etcd.ts'
import { bearsSwap } from '../cluster/swap.ts'
import { compareReleases } from '../formats/kernel-release.ts'
import type { Host } from '../host/host.ts'
import { kernel as runningKernel } from '../host/kernel.ts'
import { showUnit } from '../host/systemd.ts'
import { runtimeDriver } from './runtime-driver.ts'
import { within, type Visit } from './visit.ts'

const RUNTIME_SECONDS = 4

export function kernel({ host }: Visit): Sections['kernel'] | Promise<Sections['kernel']> {
  return withBootEntry(host, (entry) => kernels(host, entry?.release))
}

function kernels({ files }: Host, boots: string | undefined): Sections['kernel'] {
  const running = files.readText('/proc/sys/kernel/osrelease')?.trim()
  if (!running) throw new NodemendError('not-live', 'it needs a running host, and nodemend_root is set')
  // The boot loader's choice counts whatever its flavour, as after a move from -generic to -aws.
  const chosen = boots && compareReleases(boots, running) > 0 ? boots : undefined
  return {
    running,
    newest: newerKernel(files, chosen ?? running) ?? chosen,
    boots,
    cgroupNamespaces: files.list('/proc/1/ns').includes('cgroup'),
  }
}

export async function system({ host }: Visit): Promise<SystemHealth> {
  const { files } = host
  const runtime = host.containers()
  const service = runtimeService(criSocket(host), files)
  const engine = service.includes('docker') ? 'docker' : service
  const [unit, health, driver] = await Promise.all([
    showUnit(host, 'kubelet.service'),
    within(RUNTIME_SECONDS, runtime.sandboxes()).then(() => true as const, messageOf),
    within(RUNTIME_SECONDS, runtimeDriver(host, engine)).catch(() => undefined),
  ])
  const { flags, config, rootDir } = readKubelet(host)
  const etcd = findEtcd(host)
  const isOn = (path: string) => files.readText(`/proc/sys/net/${path}`)?.trim() === '1'
  return {
    kubelet: stateOf(unit),
    runtime: { service: health === true ? service : await failing(host, service, engine), health },
    swap: bearsSwap(host) ? [] : (files.readText('/proc/swaps')?.match(/^\/\S+/gm) ?? []),
    forwarding: isOn('ipv4/ip_forward') || isOn('ipv6/conf/all/forwarding'),
    bridgeFiltering: files.stat('/proc/sys/net/bridge') && isOn('bridge/bridge-nf-call-iptables'),
    cgroupDrivers: { kubelet: flags['cgroup-driver'] ?? config.cgroupDriver ?? 'cgroupfs', runtime: driver },
    disks: [rootDir, `/var/lib/${engine}`, ...(etcd?.runs === 'static-pod' ? [etcd.dataDir] : [])].flatMap(diskOf),
  }
}

export async function services({ host }: Visit): Promise<Service[]> {
  const etcd = findEtcd(host)
  const member = etcd?.runs === 'unit' ? etcd : undefined
  const programs = [...balancersOf(host), ...findVips(host)].filter(({ runs }) => runs === 'unit')
  const names = new Set([member?.service ?? [], programs.map(({ name }) => name)].flat())
  const all = [...names].map(async (name) => {
    const unit = await showUnit(host, `${name}.service`)
    const isEtcd = name === member?.service
    // Discovery also counts settings that something other than a unit uses.
    return unit.LoadState === 'loaded'
      ? { name, isEtcd, state: stateOf(unit), disks: isEtcd ? diskOf(member.dataDir) : [] }
      : []
  })
  return (await Promise.all(all)).flat()
}

function stateOf({ ActiveState, SubState }: Record<string, string>): string {
  return `${ActiveState} (${SubState})`
}

function diskOf(path: string): Disk[] {
  const space = runningKernel.space(path)
  if (!space?.blocks) return []
  return [{ path, freeSpace: space.bavail / space.blocks, freeInodes: space.files ? space.ffree / space.files : 1 }]
}

/** cri-dockerd fails with Docker too. A restart of Docker ends its containers, so it is named only if it is down. */
async function failing(host: Host, service: string, engine: string): Promise<string> {
  if (service === engine) return service
  const { LoadState, ActiveState } = await showUnit(host, `${engine}.service`)
  return LoadState !== 'not-found' && /^(?:inactive|failed|activating)$/.test(ActiveState ?? '') ? engine : service
}
