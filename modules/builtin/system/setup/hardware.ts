import { kernel } from '#agent/os/kernel.ts'
import { mapValues } from '#lib/data.ts'
import { readFact, rows, type Collector } from './source.ts'

export const memory: Collector = ({ files }) => {
  const table = new Map(rows(files, '/proc/meminfo').map(([name, size]) => [name, Math.floor(Number(size) / 1024)]))
  const megabytes = (name: string) => table.get(`${name}:`) ?? 0
  const usage = (total: number, free: number) => ({ total, free, used: total - free })
  const real = usage(megabytes('MemTotal'), megabytes('MemFree'))
  const swap = { ...usage(megabytes('SwapTotal'), megabytes('SwapFree')), cached: megabytes('SwapCached') }
  const available = real.free + megabytes('Cached') + megabytes('Buffers')
  return {
    memtotal_mb: real.total,
    memfree_mb: real.free,
    swaptotal_mb: swap.total,
    swapfree_mb: swap.free,
    memory_mb: { real, swap, nocache: { free: available, used: real.total - available } },
  }
}

export const processors: Collector = ({ files }) => {
  const text = readFact(files, '/proc/cpuinfo') ?? ''
  const values = (key: string) => [...text.matchAll(new RegExp(`^${key}\\s*: (\\d+)`, 'gm'))].map(([, n]) => Number(n))
  const vcpus = values('processor').length
  const cores = values('cpu cores')[0] ?? 1
  return {
    processor_vcpus: vcpus,
    processor_count: new Set(values('physical id')).size || vcpus,
    processor_cores: cores,
    processor_threads_per_core: Math.floor((values('siblings')[0] ?? cores) / cores),
    processor_nproc: kernel.usableProcessors(),
    uptime_seconds: Math.floor(Number(rows(files, '/proc/uptime')[0]?.[0])),
  }
}

const DMI = {
  system_vendor: 'sys_vendor',
  product_name: 'product_name',
  product_uuid: 'product_uuid',
  product_serial: 'product_serial',
  bios_version: 'bios_version',
}

export const firmware: Collector = ({ files }) =>
  mapValues(DMI, (file) => readFact(files, `/sys/class/dmi/id/${file}`) || 'NA')

export const mounts: Collector = ({ files }) => {
  const unescape = (word: string) =>
    word.replace(/\\(\d{3})/g, (_, code: string) => String.fromCharCode(parseInt(code, 8)))
  const real = rows(files, '/proc/self/mounts').filter(([device]) => /^\/|:\//.test(device!))
  return {
    mounts: real.map((row) => {
      const [device, mount, fstype, options] = row.map(unescape)
      // Asking a network file system whose server is gone would hang the agent.
      const space = /^\/(?!\/)/.test(device!) ? kernel.space(mount!) : undefined
      const sizes = space && {
        size_total: space.blocks * space.bsize,
        size_available: space.bavail * space.bsize,
        inode_total: space.files,
        inode_available: space.ffree,
      }
      return { mount, device, fstype, options, ...sizes }
    }),
  }
}

/** Where Ansible's name differs from that of systemd-detect-virt. */
const VIRTUAL_NAMES: Record<string, string> = {
  vmware: 'VMware',
  oracle: 'virtualbox',
  microsoft: 'VirtualPC',
  qemu: 'kvm',
  amazon: 'kvm',
  google: 'kvm',
}

export const virtual: Collector = async ({ files, query }, { gather_timeout }) => {
  const container = readFact(files, '/run/systemd/container')
  const found = container ?? (await query(['systemd-detect-virt'], { timeout: gather_timeout })).stdout.trim()
  if (!found || found === 'none') return { virtualization_type: 'NA', virtualization_role: 'NA' }
  return { virtualization_type: VIRTUAL_NAMES[found] ?? found, virtualization_role: 'guest' }
}
