import { basename } from 'node:path'
import type { Files } from '#agent/api/host.ts'
import { kernel } from '#agent/os/kernel.ts'
import { readMounts, unescapeOctal } from '#agent/os/mounts.ts'
import { mapValues, oncePerKey } from '#lib/data.ts'
import { readFact, rows, sysFolder, type Collector } from './source.ts'

type Folder = ReturnType<typeof sysFolder>

const UNITS = ['Bytes', 'KB', 'MB', 'GB', 'TB', 'PB']

export const mounts: Collector = ({ files }) => {
  const real = rows(files, '/proc/self/mounts').filter(([device]) => /^\/|:\//.test(device!))
  const bound = new Set(readMounts(files).flatMap(({ point, root }) => (root === '/' ? [] : point)))
  const uuids = linksIn(files, 'by-uuid')
  const uuidOf = oncePerKey((device) => uuids[basename(files.realpath(device))]?.[0])
  return {
    mounts: real.map((row) => {
      const [device = '', mount = '', fstype, options] = row.map(unescapeOctal)
      // Asking a network file system whose server is gone would hang the agent.
      const space = /^\/(?!\/)/.test(device) ? kernel.space(mount) : undefined
      const sizes = space && {
        size_total: space.blocks * space.bsize,
        size_available: space.bavail * space.bsize,
        block_size: space.bsize,
        block_total: space.blocks,
        block_available: space.bavail,
        block_used: space.blocks - space.bavail,
        inode_total: space.files,
        inode_available: space.ffree,
        inode_used: space.files - space.ffree,
      }
      const uuid = (device.startsWith('/dev/') && uuidOf(device)) || 'N/A'
      const listed = { mount, device, fstype, options: bound.has(mount) ? `${options},bind` : options }
      return { ...listed, dump: 0, passno: 0, uuid, ...sizes }
    }),
  }
}

export const devices: Collector = ({ files }) => {
  const disks = files.list('/sys/block').map((name) => ({ name, folder: sysFolder(files, `/sys/block/${name}`) }))
  const masters: Record<string, string[]> = {}
  for (const { name, folder } of disks) for (const part of folder.list('slaves')) (masters[part] ??= []).push(name)
  const [ids, uuids, labels] = ['by-id', 'by-uuid', 'by-label'].map((kind) => linksIn(files, kind))
  const links = { ids: ids!, uuids: uuids!, labels: labels!, masters }
  const common = (name: string, { read, list }: Folder, sectorsize: string | number) => {
    const bytes = Number(read('size') ?? 0) * 512
    const mapped = list('holders').filter((holder) => holder.startsWith('dm-'))
    return {
      links: mapValues(links, (byDevice) => byDevice[name] ?? []),
      holders: mapped.map((holder) => read(`holders/${holder}/dm/name`) ?? holder),
      sectorsize,
      sectors: Math.floor(bytes / Number(sectorsize)),
      size: inUnits(bytes),
    }
  }
  const partition = (disk: Folder, name: string) => {
    const folder = sysFolder(files, `${disk.path}/${name}`)
    return { ...common(name, folder, 512), start: folder.read('start'), uuid: links.uuids[name]?.[0] ?? null }
  }
  const describe = (name: string, folder: Folder) => {
    const { read, names, path } = folder
    const device = folder.has('device') ? sysFolder(files, `${path}/device`) : undefined
    const told = ['vendor', 'model', 'sas_address', 'sas_device_handle'].map((key) => [key, device?.read(key) ?? null])
    return {
      ...common(name, folder, read('queue/logical_block_size') ?? 512),
      ...Object.fromEntries(told),
      serial: device?.read('serial'),
      wwn: links.ids[name]?.find((id) => id.startsWith('wwn-'))?.slice(4),
      // Ansible says so of every disk.
      virtual: 1,
      host: '',
      removable: read('removable'),
      rotational: read('queue/rotational'),
      scheduler_mode: /\[(.*)\]/.exec(read('queue/scheduler') ?? '')?.[1] ?? '',
      support_discard: read('queue/discard_max_hw_bytes') === '0' ? '0' : read('queue/discard_granularity'),
      partitions: Object.fromEntries(
        names.filter((part) => part.startsWith(name)).map((part) => [part, partition(folder, part)]),
      ),
    }
  }
  return {
    device_links: links,
    devices: Object.fromEntries(disks.map(({ name, folder }) => [name, describe(name, folder)])),
  }
}

export const iscsi: Collector = ({ files }) => ({
  iscsi_iqn: /^InitiatorName=(.*)/m.exec(readFact(files, '/etc/iscsi/initiatorname.iscsi') ?? '')?.[1] ?? '',
})

export const nvme: Collector = ({ files }) => ({
  hostnqn: /^nqn\..*/m.exec(readFact(files, '/etc/nvme/hostnqn') ?? '')?.[0] ?? '',
})

export const fibreChannel: Collector = ({ files }) => ({
  fibre_channel_wwn: files
    .list('/sys/class/fc_host')
    .flatMap((name) => readFact(files, `/sys/class/fc_host/${name}/port_name`)?.slice(2) ?? []),
})

/** The names in a folder of /dev/disk, by the device that they lead to. */
function linksIn(files: Files, kind: string): Record<string, string[]> {
  const { names, linked } = sysFolder(files, `/dev/disk/${kind}`)
  const byDevice: Record<string, string[]> = {}
  for (const name of names) (byDevice[linked(name) ?? ''] ??= []).push(name)
  return byDevice
}

function inUnits(bytes: number): string {
  const power = Math.max(
    0,
    UNITS.findLastIndex((_, each) => bytes >= 1024 ** each),
  )
  return `${(bytes / 1024 ** power).toFixed(2)} ${UNITS[power]}`
}
