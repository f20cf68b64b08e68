import { basename, join } from 'node:path'
import { sha256 } from '../../../../protocol/data.ts'
import { NodemendError } from '../../../../protocol/errors.ts'
import type { Body } from '../../../../protocol/messages.ts'
import type { Offer } from '../../../../protocol/modules/files/transfer.ts'
import type { Host } from '../../../host/host.ts'
import { mountsBelow } from '../../../host/mounts.ts'
import { badArguments } from './failure.ts'
import { expandPath, readFile } from './paths.ts'

/** Describes a source on the host in the way that the controller describes its own. */
export function offerFromHost(
  host: Host,
  args: { src?: string; local_follow?: boolean },
): { offer: Offer; load: (body: Body) => Buffer } {
  if (!args.src) throw badArguments('copy needs `src` or `content`.', 'Add one of them.')
  const { files } = host
  const paths = new Map<string, string>()
  const describe = (path: string, name: string, above: string[]): Offer => {
    const real = files.realpath(path)
    const isFollowed = above.length === 0 || (args.local_follow && !above.includes(real) && files.stat(path))
    const info = isFollowed ? files.stat(path) : files.lstat(path)
    if (info?.type === 'link') return { type: 'link', name, mode: info.mode, target: info.target! }
    if (info?.type === 'directory') {
      if (above.length === 0 || real !== path) refuseMounts(host, real)
      const children = files.list(real).map((child) => describe(join(real, child), child, [...above, real]))
      return { type: 'directory', name, mode: info.mode, children }
    }
    const bytes = readFile(host, path)
    const body = { sha256: sha256(bytes), size: bytes.length }
    paths.set(body.sha256, path)
    return { type: 'file', name, mode: info!.mode, body }
  }
  const source = expandPath(host, args.src)
  const offer = describe(source, source.endsWith('/') ? '' : basename(source), [])
  return { offer, load: (body) => readFile(host, paths.get(body.sha256)!) }
}

function refuseMounts(host: Host, folder: string): void {
  const mount = mountsBelow(host.files, folder).find((path) => path !== folder)
  if (!mount) return
  throw new NodemendError('mount-in-the-way', `Copying ${folder} would cross the mount point ${mount}.`, {
    hint: 'Unmount it first, or copy the folders beside it one by one.',
  })
}
