// The builds that take turns. Each has its own folder on the hosts and its own cache, or one would replace the other's.
import { join, resolve } from 'node:path'
import { once } from '#lib/data.ts'
import { buildRelease } from '../release/build.ts'
import { PRODUCT, scratch } from './measure.ts'

export const RELEASE = '3683eb5'

export interface Build {
  /** The command line of a run. */
  run: (playbook: string, inventory: string, ...flags: string[]) => string[]
  env: { XDG_CACHE_HOME: string }
  folder: string
}

export function buildIn(clone: string | undefined, name: string): Build {
  const product = clone ? resolve(clone, 'dist/nodemend.cjs') : PRODUCT
  const folder = `/var/lib/nodemend-${name}`
  const command = [process.execPath, product, 'run', '-e', `nodemend_dir=${folder}`]
  return {
    run: (playbook, inventory, ...flags) => command.concat(playbook, '-i', inventory, flags),
    env: { XDG_CACHE_HOME: join(scratch, `cache-${name}`) },
    folder,
  }
}

export const current = buildIn(undefined, 'current')
export const released = once(() => buildIn(buildRelease(RELEASE, join(scratch, 'release')), 'released'))
