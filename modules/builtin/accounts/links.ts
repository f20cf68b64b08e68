import { dirname } from 'node:path'
import type { Host } from '#agent/api/host.ts'
import { refuse } from '#lib/errors.ts'

/** Root works here in a folder that a user controls, and must not be led to read or give away another's file. */
export function refuseForeignLinks({ files }: Host, path: string): void {
  for (let at = path; at !== '/'; at = dirname(at)) {
    const link = files.lstat(at)
    if (link?.type !== 'link' || link.uid === 0) continue
    const real = files.realpath(at)
    if ((files.stat(real) ?? files.stat(dirname(real)))?.uid === link.uid) continue
    refuse(
      `${at} is a link to ${real}, which does not belong to the link's owner`,
      'Remove the link, or name its target.',
    )
  }
}
