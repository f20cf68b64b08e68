// The file systems that a node writes to, with kubelet's thresholds for them.
import { basename, dirname } from 'node:path'
import { groupBy, orUndefined, parseJson, unique, type Dict } from '#lib/data.ts'
import { errnoOf } from '#lib/errors.ts'
import type { Disk, DiskUse, Room } from '#protocol/shortage.ts'
import type { Files, HasFiles, Host } from '../api/host.ts'
import { parseFlags } from '../formats/flags.ts'
import { findSetting, parseToml } from '../formats/toml.ts'
import { kernel, requireLive } from '../os/kernel.ts'
import { mountOf, readMounts, type Mount } from '../os/mounts.ts'
import { readThresholds } from './eviction.ts'
import { readKubelet } from './kubelet.ts'
import { findEtcd } from './local-etcd.ts'
import { nodeServices } from './node-units.ts'
import { serviceCommand } from './units.ts'

const SIGNALS: Partial<Record<DiskUse, string>> = { kubelet: 'nodefs', runtime: 'imagefs' }

export function readDisks(host: Host): Disk[] {
  requireLive(host)
  const { files } = host
  const mounts = readMounts(files)
  const thresholdOf = readThresholds(host)
  const folders = watchedFolders(host).flatMap(([use, path]) => {
    const state = stateOf(files, path)
    const mount = state && mountOf(mounts, orUndefined(() => files.realpath(path)) ?? path)
    return mount ? { use, path, state, mount } : []
  })
  return groupBy(folders, ({ mount }) => mount.device).map((same): Disk => {
    const { mount } = same.toSorted((a, b) => a.mount.point.length - b.mount.point.length)[0]!
    const readOnly = same.filter((each) => each.mount.options.some((option) => /^(?:emergency_)?ro$/.test(option)))
    const signals = unique(same.flatMap(({ use }) => SIGNALS[use] ?? []))
    const room = (total: number, free: number, signal: string): Room | undefined => {
      const named = signals.map((each) => `${each}.${signal}`)
      return total > 0 ? { total, free, threshold: thresholdOf(named, total) } : undefined
    }
    // An image that is read-only by design is always full.
    const space = readOnly.length < same.length ? kernel.space(mount.point) : undefined
    return {
      mount: mount.point,
      holds: Object.fromEntries(same.map(({ use, path }) => [use, path])),
      readOnly: readOnly.map(({ use }) => use),
      isUnreadable: same.some(({ state }) => state === 'unreadable') || undefined,
      devices: devicesOf(files, mount),
      bytes: space && room(space.blocks * space.bsize, space.bavail * space.bsize, 'available'),
      inodes: space && room(space.files, space.ffree, 'inodesFree'),
    }
  })
}

/** The folder of the runtime's images and containers. */
export function runtimeRoot({ files }: HasFiles): string {
  const engine = nodeServices({ files })[0]!
  const flags = parseFlags(serviceCommand(files, engine).argv)
  const inToml = (path: string, ...keys: string[]) => findSetting(parseToml(files.readText(path) ?? ''), keys)?.value
  const chosen = (given: unknown, usual: string) => (typeof given === 'string' && given.startsWith('/') ? given : usual)
  if (engine === 'docker') {
    const settings = parseJson(files.readText('/etc/docker/daemon.json') ?? '') as Dict | undefined
    return chosen(flags['data-root'] ?? settings?.['data-root'], '/var/lib/docker')
  }
  if (engine === 'crio')
    return chosen(
      flags.root ?? inToml('/etc/containers/storage.conf', 'storage', 'graphroot'),
      '/var/lib/containers/storage',
    )
  return chosen(flags.root ?? inToml(flags.config ?? '/etc/containerd/config.toml', 'root'), '/var/lib/containerd')
}

/** A host that only runs etcd as a unit may have a runtime too, of which no kubelet takes care. */
function watchedFolders(host: Host): [DiskUse, string][] {
  const { rootDir } = readKubelet(host)
  const hasKubelet = stateOf(host.files, rootDir)
  const folders = {
    kubelet: rootDir,
    runtime: hasKubelet && runtimeRoot(host),
    etcd: findEtcd(host)?.dataDir,
    logs: host.files.stat('/var/log/pods') ? '/var/log/pods' : '/var/log',
    configuration: '/etc/kubernetes',
  }
  return Object.entries(folders).filter((entry): entry is [DiskUse, string] => Boolean(entry[1]))
}

function stateOf(files: Files, path: string): 'there' | 'unreadable' | undefined {
  try {
    return files.stat(path) && 'there'
  } catch (error) {
    if (errnoOf(error) === 'EIO') return 'unreadable'
    throw error
  }
}

/** Through partitions, LVM and RAID. btrfs has a number of its own, so its source names the device. */
function devicesOf(files: Files, { device, source }: Mount): string[] {
  const below = (link: string): string[] => {
    if (!files.stat(link)) return []
    const path = files.realpath(link)
    const lower = files.stat(`${path}/partition`)
      ? [dirname(path)]
      : files.list(`${path}/slaves`).map((name) => `${path}/slaves/${name}`)
    return [basename(path), ...lower.flatMap(below)]
  }
  const named = source.startsWith('/dev/') ? below(`/sys/class/block/${basename(files.realpath(source))}`) : []
  return unique([...below(`/sys/dev/block/${device}`), ...named])
}
