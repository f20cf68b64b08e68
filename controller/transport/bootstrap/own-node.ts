import { readFileSync } from 'node:fs'
import type { HostProbe } from './probe.ts'

/** What Node's official builds need. One that needs more fails its trial on the host, and Bun takes its place. */
const GLIBC_FLOOR = '2.28'

/** Whether a copy of the Node that runs the controller can be expected to run on a host. */
export function ownNodeFits({ platform, glibc }: HostProbe): boolean {
  if (!isSelfContained() || platform.replace('-musl', '') !== `${process.platform}-${process.arch}`) return false
  if (process.platform !== 'linux') return true
  if (!usesGlibc()) return platform.endsWith('-musl')
  return glibc !== undefined && glibc.localeCompare(GLIBC_FLOOR, 'en', { numeric: true }) >= 0
}

/** The Node of conda, Homebrew and most distributions is a small program with many libraries beside it. */
function isSelfContained(): boolean {
  const settings = Object.entries(process.config.variables)
  return !settings.some(([name, value]) => name.startsWith('node_shared') && String(value) === 'true')
}

function usesGlibc(): boolean {
  return !readFileSync('/proc/self/maps', 'utf8').includes('ld-musl')
}
