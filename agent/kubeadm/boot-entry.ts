import { join } from 'node:path'
import { oncePerKey } from '#lib/data.ts'
import type { Files, Host } from '../api/host.ts'
import { evaluateGrub, RAW_BLOCK, type GrubMachine } from '../formats/grub.ts'
import { compareReleases, flavourOf, releaseOfImage } from '../formats/kernel-release.ts'
import { field, inGrubOrder, inSystemdOrder, type LoaderEntry } from '../formats/loader-entries.ts'

export interface BootEntry {
  loader: string
  /** Absent if it cannot be told. */
  release?: string
  /** Why it cannot. */
  unknown?: string
}

const PARTITIONS = ['/boot', '/efi', '/boot/efi']
const LOADER_VARIABLES = '4a67b082-0a4c-41cf-b6c7-440b29bb8c4f'
const FIRMWARE_VARIABLES = '8be4df61-93ca-11d2-aa0d-00e098032b8c'

/** What the next boot starts. Undefined if no boot loader is found. */
export function defaultBootEntry(files: Files, rawBlock?: string): BootEntry | undefined {
  const systemdBootRan = loaderVariable(files, 'LoaderInfo')?.startsWith('systemd-boot')
  return (systemdBootRan ? undefined : fromGrub(files, rawBlock)) ?? fromSystemdBoot(files) ?? fromLink(files)
}

/** Asks GRUB's own tool where the files do not tell all, as on SUSE's Btrfs. Only then is the answer a promise. */
export function withBootEntry<T>(host: Host, use: (entry: BootEntry | undefined) => T): T | Promise<T> {
  const entry = defaultBootEntry(host.files)
  if (entry?.unknown !== RAW_BLOCK || !host.live) return use(entry)
  return host
    .query([host.files.stat('/boot/grub2') ? 'grub2-editenv' : 'grub-editenv', '-', 'list'])
    .then(({ rc, stdout }) => use(rc === 0 ? defaultBootEntry(host.files, stdout) : entry))
}

export function whyUnknown({ loader, unknown }: BootEntry): string {
  return `${loader}'s default entry is unknown, as ${unknown}`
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

function fromGrub(files: Files, rawBlock: string | undefined): BootEntry | undefined {
  const isEfi = files.stat('/sys/firmware/efi') !== undefined
  const machine = { ...grubDisk(files), rawBlock, platform: isEfi ? 'efi' : process.arch === 'x64' ? 'pc' : undefined }
  const vendors = files.list('/boot/efi/EFI').map((vendor) => `/boot/efi/EFI/${vendor}`)
  const booted = firmwareEntry(files)
  const named = vendors.filter((folder) => booted.includes(`${folder.slice('/boot/efi'.length)}/`.toLowerCase()))
  const own = ['/boot/grub', '/boot/grub2']
  for (const folders of isEfi ? [named, vendors, own] : [own, vendors]) {
    const found = folders.flatMap((folder) => {
      const { kernel, unknown } = evaluateGrub(machine, `${folder}/grub.cfg`)
      return kernel || unknown ? { folder, ...(kernel ? starting(files, kernel) : { unknown }) } : []
    })
    if (found.length === 0) continue
    const { release, unknown } = found[0]!
    if (found.every((each) => each.release === release)) return { loader: 'GRUB', release, unknown }
    return { loader: 'GRUB', unknown: `the grub.cfg in ${found.map(({ folder }) => folder).join(' and ')} disagree` }
  }
  return undefined
}

function grubDisk(files: Files): GrubMachine {
  // A path starts at the partition, which may be /boot, and on Btrfs and ZFS with the name of a volume.
  const locate = oncePerKey((path) => {
    const inVolume = path.replace(/^.*@[^/]*|^.*(?=\/boot\/)/, '')
    const places = [path, inVolume].flatMap((each) => ['/boot', '/', '/boot/efi'].map((top) => join(top, each)))
    return places.find((place) => files.stat(place)) ?? places[0]!
  })
  return {
    stat: oncePerKey((path) => files.stat(locate(path))),
    read: oncePerKey((path) => (files.stat(locate(path))?.type === 'file' ? files.readText(locate(path)) : undefined)),
    entries: oncePerKey((folder) =>
      loaderEntries(files, locate(folder))
        .filter(({ text }) => field(text, 'linux'))
        .sort(inGrubOrder)
        .map(({ id, text }) => ({ id, title: field(text, 'title'), kernel: imageOf(files, text) })),
    ),
  }
}

function fromSystemdBoot(files: Files): BootEntry | undefined {
  const config = PARTITIONS.map((partition) => files.readText(join(partition, 'loader/loader.conf'))).find(
    (text) => text !== undefined,
  )
  if (config === undefined && !loaderVariable(files, 'LoaderInfo')) return undefined
  const entries = PARTITIONS.flatMap((top) => loaderEntries(files, join(top, 'loader/entries'))).sort(inSystemdOrder)
  const setting = field(config ?? '', 'default')
  const chosen = loaderVariable(files, 'LoaderEntryOneShot') ?? loaderVariable(files, 'LoaderEntryDefault')
  const pattern = chosen ?? (setting === '@saved' ? loaderVariable(files, 'LoaderEntryLastBooted') : setting) ?? '*'
  const glob = pattern
    .replace(/\.conf$/, '')
    .replace(/[^\w*?-]/g, '\\$&')
    .replace(/[*?]/g, (mark) => (mark === '*' ? '.*' : '.'))
  const matches = (id: string) => new RegExp(`^${glob}(?:\\+[\\d-]+)?$`).test(id)
  const loader = 'systemd-boot'
  const unified = PARTITIONS.flatMap((top) => files.list(join(top, 'EFI/Linux'))).find(matches)
  if (unified) return { loader, unknown: `it may be the unified image ${unified}` }
  const entry = entries.find(({ id }) => matches(id))
  return { loader, ...(entry ? starting(files, imageOf(files, entry.text)) : { unknown: `no entry is ${pattern}` }) }
}

function fromLink(files: Files): BootEntry | undefined {
  const link = ['/boot/vmlinuz', '/vmlinuz'].find((path) => files.lstat(path)?.type === 'link')
  return link ? { loader: `the link ${link}`, release: releaseOfImage(files.realpath(link)) } : undefined
}

function loaderEntries(files: Files, folder: string): LoaderEntry[] {
  return files
    .list(folder)
    .filter((name) => /^[^.].*\.conf$/.test(name))
    .map((name) => ({ id: name.replace(/\.conf$/, ''), text: files.readText(join(folder, name)) ?? '' }))
}

/** kernel-install may call every image `linux`. Such a one is named after the entry's version here. */
function imageOf(files: Files, entry: string): string {
  const [path = '', version] = [field(entry, 'linux'), /\d+\.\d.*/.exec(field(entry, 'version') ?? '')?.[0]]
  return version && !releaseAt(files, path) ? `vmlinuz-${version}` : path
}

function starting(files: Files, image: string): Omit<BootEntry, 'loader'> {
  const release = releaseAt(files, image)
  return release ? { release } : { unknown: `the name of the image ${image} holds no release` }
}

/** A loader's path starts at the partition, which may be /boot. */
function releaseAt(files: Files, path: string | undefined): string | undefined {
  const places = path ? [path, files.realpath(join('/', path)), files.realpath(join('/boot', path))] : []
  return places.map(releaseOfImage).find(Boolean)
}

/** The boot option that the firmware took last, in lower case. It holds the path of the loader. */
function firmwareEntry(files: Files): string {
  const current = efiVariable(files, `BootCurrent-${FIRMWARE_VARIABLES}`)
  const number = current?.length === 2 ? current.readUInt16LE().toString(16).toUpperCase().padStart(4, '0') : ''
  const option = efiVariable(files, `Boot${number}-${FIRMWARE_VARIABLES}`)?.toString('latin1') ?? ''
  return option.replaceAll('\0', '').replaceAll('\\', '/').toLowerCase()
}

function loaderVariable(files: Files, name: string): string | undefined {
  return efiVariable(files, `${name}-${LOADER_VARIABLES}`)?.toString('utf16le').replaceAll('\0', '') || undefined
}

/** Without its four bytes of attributes. */
function efiVariable(files: Files, name: string): Buffer | undefined {
  return files.read(`/sys/firmware/efi/efivars/${name}`)?.subarray(4)
}
