import type { Files, Host } from '../api/host.ts'
import { readKubelet } from './kubelet.ts'
import { unitText } from './units.ts'

const UNITS = '/etc/systemd/system'
const ZRAM_CONFIGS = ['/etc/systemd/zram-generator.conf', '/usr/lib/systemd/zram-generator.conf']

/** What would switch swap on at boot, if kubelet would then refuse to start. */
export function returningSwap(host: Host): string | undefined {
  const { files } = host
  if (
    toleratesSwap(host) ||
    /^\s*ExecStartPre=.*swapoff/m.test(unitText(files, 'kubelet')) ||
    isMasked(files, 'swap.target')
  )
    return undefined
  const zram = ZRAM_CONFIGS.find((path) => files.stat(path))
  const sources = [
    ...inFstab(files).map((device) => `${device} in /etc/fstab`),
    ...enabledUnits(files).filter((unit) => !isMasked(files, unit)),
    ...(zram && /^\[zram/m.test(files.readText(zram) ?? '') && !isMasked(files, 'dev-zram0.swap') ? [zram] : []),
  ]
  return sources.length > 0 ? `${sources.join(', ')} would switch swap on, and kubelet would not start` : undefined
}

export function toleratesSwap(host: Host): boolean {
  const { flags, config } = readKubelet(host)
  return (flags['fail-swap-on'] ?? String(config.failSwapOn)) === 'false'
}

function inFstab(files: Files): string[] {
  return (files.readText('/etc/fstab') ?? '').split('\n').flatMap((line) => {
    const [device = '#', , type, options = ''] = line.trim().split(/\s+/)
    const automatic = type === 'swap' && !device.startsWith('#') && !options.split(',').includes('noauto')
    return automatic && !isMasked(files, unitOf(device)) ? device : []
  })
}

/** The late generator's are the partitions that systemd finds by their GPT type. */
function enabledUnits(files: Files): string[] {
  const units = [UNITS, '/run/systemd/generator.late'].flatMap((top) =>
    files.list(top).flatMap((name) => (/\.(?:wants|requires)$/.test(name) ? files.list(`${top}/${name}`) : [])),
  )
  return [...new Set(units)].filter((name) => /\.swap$|^(?:zramswap|zram-config|dphys-swapfile)\.service$/.test(name))
}

function unitOf(device: string): string {
  const path = device.replace(/^(\w+)=/, (_, tag: string) => `/dev/disk/by-${tag.toLowerCase()}/`)
  return `${path.slice(1).replaceAll('-', '\\x2d').replaceAll('/', '-')}.swap`
}

function isMasked(files: Files, unit: string): boolean {
  return files.lstat(`${UNITS}/${unit}`)?.target === '/dev/null'
}
