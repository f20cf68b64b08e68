import { join } from 'node:path'
import { defaultGrubEntry, parseGrubMenu, type GrubEntry } from '../formats/grub.ts'
import { compareReleases, flavourOf, releaseOfImage } from '../formats/kernel-release.ts'
import type { Files } from '../host/host.ts'

export interface BootEntry {
  loader: string
  /** Absent if it cannot be told. */
  release?: string
}

type Fragment = GrubEntry & { release?: string }

const PARTITIONS = ['/boot', '/efi', '/boot/efi']
const LOADER_VARIABLES = '4a67b082-0a4c-41cf-b6c7-440b29bb8c4f'

/** What the next boot starts. */
export function defaultBootEntry(files: Files): BootEntry | undefined {
  const systemdBootRan = efiVariable(files, 'LoaderInfo')?.startsWith('systemd-boot')
  return (systemdBootRan ? undefined : fromGrub(files)) ?? fromSystemdBoot(files) ?? fromLink(files)
}

/** The newest that is installed, if it is newer than this release and of its flavour. */
export function newerKernel(files: Files, than: string): string | undefined {
  return installedKernels(files).findLast(
    (release) => flavourOf(release) === flavourOf(than) && compareReleases(release, than) > 0,
  )
}

function installedKernels(files: Files): string[] {
  const beside = files.list('/lib/modules').filter((release) => files.stat(`/lib/modules/${release}/vmlinuz`))
  const inBoot = files.list('/boot').flatMap((name) => releaseOfImage(name) ?? [])
  return [...new Set([...inBoot, ...beside])].sort(compareReleases)
}

function fromGrub(files: Files): BootEntry | undefined {
  const vendors = files.list('/boot/efi/EFI').map((vendor) => `/boot/efi/EFI/${vendor}`)
  for (const folder of ['/boot/grub', '/boot/grub2', ...vendors]) {
    const config = files.readText(join(folder, 'grub.cfg')) ?? ''
    const menu = parseGrubMenu(config, fragments(files, '/boot'))
    if (menu.length === 0) continue
    const entry: Fragment | undefined = defaultGrubEntry(menu, config, files.readText(join(folder, 'grubenv')) ?? '')
    return { loader: 'GRUB', release: entry?.release ?? releaseAt(files, entry?.linux) }
  }
  return undefined
}

function fromSystemdBoot(files: Files): BootEntry | undefined {
  const config = PARTITIONS.map((partition) => files.readText(join(partition, 'loader/loader.conf'))).find(
    (text) => text !== undefined,
  )
  if (config === undefined && !efiVariable(files, 'LoaderInfo')) return undefined
  const entries = PARTITIONS.flatMap((partition) => fragments(files, partition))
  const setting = field(config ?? '', 'default')
  const chosen = efiVariable(files, 'LoaderEntryOneShot') ?? efiVariable(files, 'LoaderEntryDefault')
  const pattern = chosen ?? (setting === '@saved' ? efiVariable(files, 'LoaderEntryLastBooted') : setting) ?? '*'
  const glob = pattern
    .replace(/\.conf$/, '')
    .replace(/[^\w*?-]/g, '\\$&')
    .replace(/[*?]/g, (mark) => (mark === '*' ? '.*' : '.'))
  const entry = entries.find(({ id }) => new RegExp(`^${glob}$`).test(id!))
  return { loader: 'systemd-boot', release: entry?.release }
}

function fromLink(files: Files): BootEntry | undefined {
  const link = ['/boot/vmlinuz', '/vmlinuz'].find((path) => files.lstat(path)?.type === 'link')
  return link ? { loader: `the link ${link}`, release: releaseOfImage(files.realpath(link)) } : undefined
}

/** The Boot Loader Specification's entries, newest first as both loaders list them. */
function fragments(files: Files, partition: string): Fragment[] {
  const folder = join(partition, 'loader/entries')
  return files
    .list(folder)
    .filter((name) => name.endsWith('.conf'))
    .map((name) => {
      const text = files.readText(join(folder, name)) ?? ''
      const release = releaseAt(files, field(text, 'linux')) ?? /\d+\.\d.*/.exec(field(text, 'version') ?? '')?.[0]
      return { id: name.replace(/(?:\+[\d-]+)?\.conf$/, ''), title: field(text, 'title') ?? '', release, entries: [] }
    })
    .sort((a, b) => compareReleases(b.release ?? '', a.release ?? ''))
}

/** A loader's path starts at the partition, which may be /boot. */
function releaseAt(files: Files, path: string | undefined): string | undefined {
  const places = path ? [path, files.realpath(join('/', path)), files.realpath(join('/boot', path))] : []
  return places.map(releaseOfImage).find(Boolean)
}

function field(text: string, name: string): string | undefined {
  return new RegExp(`^\\s*${name}\\s+(.*\\S)`, 'm').exec(text)?.[1]
}

/** Four bytes of attributes, then UTF-16. */
function efiVariable(files: Files, name: string): string | undefined {
  const bytes = files.read(`/sys/firmware/efi/efivars/${name}-${LOADER_VARIABLES}`)
  return bytes?.subarray(4).toString('utf16le').replaceAll('\0', '') || undefined
}
