import { kernel } from '#agent/os/kernel.ts'
import { readFact, rows, sysFolder, type Collector } from './source.ts'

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
  const names = text.matchAll(/^(?:[pP]rocessor|vendor_id|Vendor|model name|cpu)[ \t]*:(.*)/gm)
  return {
    processor: [...names].map(([, name]) => name!.trim()),
    flags: /^flags\s*: (.*)/m.exec(text)?.[1]!.split(' '),
    processor_vcpus: vcpus,
    processor_count: new Set(values('physical id')).size || vcpus,
    processor_cores: cores,
    processor_threads_per_core: Math.floor((values('siblings')[0] ?? cores) / cores),
    processor_nproc: kernel.usableProcessors(),
    uptime_seconds: Math.floor(Number(rows(files, '/proc/uptime')[0]?.[0])),
  }
}

const DMI = `bios_date bios_vendor bios_version board_asset_tag board_name board_serial board_vendor board_version
  chassis_asset_tag chassis_serial chassis_vendor chassis_version product_name product_serial product_uuid product_version`

/** SMBIOS's types of chassis, by their number. */
const CHASSIS = `Unknown, Other, Unknown, Desktop, Low Profile Desktop, Pizza Box, Mini Tower, Tower, Portable, Laptop,
  Notebook, Hand Held, Docking Station, All In One, Sub Notebook, Space-saving, Lunch Box, Main Server Chassis,
  Expansion Chassis, Sub Chassis, Bus Expansion Chassis, Peripheral Chassis, RAID Chassis, Rack Mount Chassis,
  Sealed-case PC, Multi-system, CompactPCI, AdvancedTCA, Blade, Blade Enclosure, Tablet, Convertible, Detachable,
  IoT Gateway, Embedded PC, Mini PC, Stick PC`

export const firmware: Collector = ({ files }) => {
  const { read } = sysFolder(files, '/sys/class/dmi/id')
  const chassis = read('chassis_type')
  return {
    ...Object.fromEntries(DMI.split(/\s+/).map((name) => [name, read(name) ?? 'NA'])),
    system_vendor: read('sys_vendor') ?? 'NA',
    form_factor: chassis ? (CHASSIS.split(/,\s+/)[Number(chassis)] ?? `unknown (${chassis})`) : 'NA',
  }
}
