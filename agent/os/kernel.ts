import { statfsSync } from 'node:fs'
import { availableParallelism, machine, networkInterfaces } from 'node:os'
import { orUndefined } from '#lib/data.ts'
import { NodemendError } from '#lib/errors.ts'
import type { Host } from '../api/host.ts'

/** What the running kernel tells through system calls only, and no file shows. */
export const kernel = {
  machine,
  usableProcessors: availableParallelism,
  interfaces: networkInterfaces,
  /** Undefined for a mount point that the user may not look at. */
  space: (mountPoint: string) => orUndefined(() => statfsSync(mountPoint)),
}

/** Under nodemend_root, the running kernel is another machine's. */
export function requireLive({ live }: Host): void {
  if (!live) throw new NodemendError('not-live', 'it needs a running host, and nodemend_root is set')
}
