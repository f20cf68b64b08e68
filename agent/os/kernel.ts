import { statfsSync } from 'node:fs'
import { availableParallelism, machine, networkInterfaces } from 'node:os'
import { orUndefined } from '#lib/data.ts'

/** What the running kernel tells through system calls only, and no file shows. */
export const kernel = {
  machine,
  usableProcessors: availableParallelism,
  interfaces: networkInterfaces,
  /** Undefined for a mount point that the user may not look at. */
  space: (mountPoint: string) => orUndefined(() => statfsSync(mountPoint)),
}
