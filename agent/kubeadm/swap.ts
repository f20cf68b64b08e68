import type { Files, HasFiles } from '../api/host.ts'
import { unescapeOctal } from '../os/mounts.ts'
import { configLines, LOCAL_UNITS, wantedUnits, type ConfigLine } from './boot-config.ts'
import { readKubelet } from './kubelet.ts'
import { unitText } from './units.ts'

const ZRAM_CONFIGS = ['/etc', '/usr/local/lib', '/usr/lib'].map((top) => `${top}/systemd/zram-generator.conf`)

/** What switches swap on at boot: a line of fstab, or a unit. */
export type SwapSource = { name: string } & ({ fstab: ConfigLine } | { unit: string })

/** What would switch swap on at boot, if kubelet would then refuse to start. */
export function returningSwap(host: HasFiles): string | undefined {
  const names = swapSources(host).map(({ name }) => name)
  return names.length > 0 ? `${names.join(', ')} would switch swap on, and kubelet would not start` : undefined
}

/** None where kubelet bears swap, or switches it off as it starts. */
export function swapSources({ files }: HasFiles): SwapSource[] {
  const switchesOff = /^\s*ExecStartPre=.*swapoff/m.test(unitText(files, 'kubelet'))
  if (toleratesSwap({ files }) || switchesOff || isMasked(files, 'swap.target')) return []
  const units = [...enabledUnits(files).map((unit) => ({ name: unit, unit })), ...zramUnits(files)]
  return [...inFstab(files), ...units.filter(({ unit }) => !isMasked(files, unit))]
}

/** The devices and files in use, unless kubelet is set to bear them. */
export function activeSwap(host: HasFiles): { path: string; usedBytes: number }[] {
  if (toleratesSwap(host)) return []
  const rows = host.files.readText('/proc/swaps')?.match(/^\/.*/gm) ?? []
  return rows
    .map((row) => row.split(/\s+/))
    .map(([path, , , used]) => ({ path: unescapeOctal(path!), usedBytes: Number(used) * 1024 }))
}

/** Also if that may have been in the lost part of its configuration. */
/** A node whose settings are lost may have had that one, so it is given the benefit of the doubt. */
export function toleratesSwap(host: HasFiles): boolean {
  const { flags, config, isConfigLost, kubeconfig } = readKubelet(host)
  const fails = flags['fail-swap-on'] ?? config.failSwapOn
  return fails === undefined ? isConfigLost && host.files.stat(kubeconfig) !== undefined : String(fails) === 'false'
}

function inFstab(files: Files): SwapSource[] {
  return configLines(files, '/etc/fstab').flatMap((fstab) => {
    const [device = '', , type, options = ''] = fstab.text.split(/\s+/)
    const automatic = type === 'swap' && !options.split(',').includes('noauto')
    return automatic && !isMasked(files, unitOf(device)) ? { name: `${device} in /etc/fstab`, fstab } : []
  })
}

/** The late generator's are the partitions that systemd finds by their GPT type. */
function enabledUnits(files: Files): string[] {
  const units = [...wantedUnits(files), ...wantedUnits(files, '/run/systemd/generator.late')]
  return [...new Set(units)].filter((name) => /\.swap$|^(?:zramswap|zram-config|dphys-swapfile)\.service$/.test(name))
}

/** A device with a mount point holds a file system instead. */
function zramUnits(files: Files): { name: string; unit: string }[] {
  const path = ZRAM_CONFIGS.find((each) => files.lstat(each))
  const sections = (path ? configLines(files, path) : [])
    .map(({ text }) => text)
    .join('\n')
    .split(/^(?=\[)/m)
  return sections.flatMap((section) => {
    const device = /^\[(zram\d+)\]/.exec(section)?.[1]
    return device && !/^mount-point\s*=/m.test(section)
      ? { name: `${device} in ${path}`, unit: `dev-${device}.swap` }
      : []
  })
}

function unitOf(device: string): string {
  const path = device.replace(/^(\w+)=/, (_, tag: string) => `/dev/disk/by-${tag.toLowerCase()}/`)
  return `${path.slice(1).replaceAll('-', '\\x2d').replaceAll('/', '-')}.swap`
}

function isMasked(files: Files, unit: string): boolean {
  return files.lstat(`${LOCAL_UNITS}/${unit}`)?.target === '/dev/null'
}
