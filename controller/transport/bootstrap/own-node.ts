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

/** What the kernel loads of a 64-bit ELF file. The rest, an eighth of Node, only names its functions for a debugger. */
export function withoutSymbols(program: Buffer): Buffer {
  if (program.toString('latin1', 0, 6) !== '\x7fELF\x02\x01') return program
  const numberAt = (offset: number) => Number(program.readBigUInt64LE(offset))
  const [table, entrySize, entries] = [numberAt(32), program.readUInt16LE(54), program.readUInt16LE(56)]
  const segments = Array.from({ length: entries }, (_, index) => table + index * entrySize)
  const end = Math.max(...segments.map((segment) => numberAt(segment + 8) + numberAt(segment + 32)))
  // The header must no longer point to the table of sections, which is cut off.
  return program.subarray(0, end).fill(0, 40, 48).fill(0, 60, 64)
}

/** The Node of conda, Homebrew and most distributions is a small program with many libraries beside it. */
function isSelfContained(): boolean {
  const settings = Object.entries(process.config.variables)
  return !settings.some(([name, value]) => name.startsWith('node_shared') && String(value) === 'true')
}

function usesGlibc(): boolean {
  return !readFileSync('/proc/self/maps', 'utf8').includes('ld-musl')
}
