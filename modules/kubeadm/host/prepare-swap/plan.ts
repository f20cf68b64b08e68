import { basename } from 'node:path'
import type { Files } from '#agent/api/host.ts'
import type { Change, Planner } from '#agent/api/plan.ts'
import { LOCAL_UNITS, wantedUnits } from '#agent/kubeadm/boot-config.ts'
import { activeSwap, swapSources, type SwapSource } from '#agent/kubeadm/swap.ts'
import { refuse } from '#lib/errors.ts'
import { byteSize } from '#lib/words.ts'
import { FileEdits } from '../file-edits.ts'
import type * as specs from './spec.ts'

/** Of the available memory, swapped pages may take this share. */
const MOST_OF_MEMORY = 0.8

export const prepareSwap: Planner<typeof specs.prepareSwap> = ({ preflight }, host) => {
  const { files } = host
  const active = activeSwap(host)
  requireMemory(
    files,
    active.reduce((sum, { usedBytes }) => sum + usedBytes, 0),
  )
  if (preflight) return {}
  const edits = new FileEdits(files)
  const sources = swapSources(host)
  const ofUnits = sources.flatMap((source): Change | [] => {
    if ('unit' in source) return stopAtBoot(files, source.unit)
    edits.replace(source.fstab, `no swap on ${source.fstab.text.split(/\s/)[0]}`, withoutSwap)
    return []
  })
  const writes = edits.changes()
  return {
    changes: [
      ...writes,
      // systemd makes units of fstab, and would start them again when their device next shows up.
      ...(writes.length > 0 && host.live ? [{ kind: 'unit', action: 'daemon-reload' } as const] : []),
      ...active.map(({ path }) => switchOff(path, sources)),
      ...ofUnits,
    ],
    waits:
      active.length > 0
        ? [
            {
              what: 'swap to be off',
              timeout: 10,
              until: () => activeSwap(host).length === 0 || '/proc/swaps still lists some',
            },
          ]
        : [],
    result: { frees_kubelet: active.length > 0 },
  }
}

/** systemd resets a zram device once its swap is off, so only its unit can bring that back. */
function switchOff(path: string, sources: SwapSource[]): Change {
  const unit = `dev-${basename(path)}.swap`
  const isZram = path.startsWith('/dev/zram') && sources.some((source) => 'unit' in source && source.unit === unit)
  const undo = { argv: isZram ? ['systemctl', 'start', unit] : ['swapon', path] }
  const isOff = ['sh', '-c', '! swapon --show=NAME --noheadings | grep -qxF "$0"', path]
  return { kind: 'command', argv: ['swapoff', path], undo, inEffect: isOff }
}

/** A partition keeps its line: without one, systemd would find it by its type and switch it on. */
function withoutSwap(line: string): string {
  if (/^\s*\/(?!dev\/)/.test(line)) return `#${line}`
  return line.replace(
    /^(\s*\S+\s+\S+\s+swap)(?:([ \t]+)(\S+))?/,
    (_, start: string, gap = ' ', options = 'defaults') => `${start}${gap}${options},noauto`,
  )
}

/** What a generator makes can only be masked. */
function stopAtBoot(files: Files, name: string): Change {
  const isEnabled = wantedUnits(files, LOCAL_UNITS).includes(name)
  return { kind: 'unit', action: isEnabled ? 'disable' : 'mask', name, why: 'it switches swap on at boot' }
}

function requireMemory(files: Files, swapped: number): void {
  const available = Number(/^MemAvailable: +(\d+)/m.exec(files.readText('/proc/meminfo') ?? '')?.[1]) * 1024
  if (!(swapped > available * MOST_OF_MEMORY)) return
  refuse(
    `Swap holds ${byteSize(swapped)}, and with ${byteSize(available)} of memory available the kernel might kill processes to take that in`,
    'Drain the node, or stop what takes its memory, and run again.',
  )
}
