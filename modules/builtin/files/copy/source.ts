import { basename, join } from 'node:path'
import type { Host } from '#agent/api/host.ts'
import { mountsBelow } from '#agent/os/mounts.ts'
import { badArguments, NodemendError } from '#lib/errors.ts'
import { hashPieces, memoryAllowance, type Content } from '#lib/pieces.ts'
import type { Body } from '#protocol/messages.ts'
import { expandPath, readFile, readPieces } from '../paths.ts'
import type { Offer } from './spec.ts'

export interface Source {
  offer: Offer
  load: (body: Body) => Buffer | Promise<Buffer>
  stream: (body: Body) => Content
}

/** Describes a source on the host in the way that the controller describes its own. */
export async function offerFromHost(host: Host, args: { src?: string; local_follow?: boolean }): Promise<Source> {
  if (!args.src) throw badArguments('copy needs `src` or `content`.', 'Add one of them.')
  const { files } = host
  const paths = new Map<string, string>()
  const fitsInMemory = memoryAllowance()
  const describe = async (path: string, name: string, above: string[]): Promise<Offer> => {
    const real = files.realpath(path)
    const isFollowed = above.length === 0 || (args.local_follow && !above.includes(real) && files.stat(path))
    const info = isFollowed ? files.stat(path) : files.lstat(path)
    if (info?.type === 'link') return { type: 'link', name, mode: info.mode, target: info.target! }
    if (info?.type === 'directory') {
      if (above.length === 0 || real !== path) refuseMounts(host, real)
      const children: Offer[] = []
      for (const child of files.list(real)) children.push(await describe(join(real, child), child, [...above, real]))
      return { type: 'directory', name, mode: info.mode, children }
    }
    const pieces = readPieces(host, path)
    const body = await (fitsInMemory(info!.size)
      ? hashPieces(pieces, 'sha256')
      : hashPieces(pieces, 'sha256', 'sha1', 'md5'))
    paths.set(body.sha256, path)
    return { type: 'file', name, mode: info!.mode, body }
  }
  const source = expandPath(host, args.src)
  const offer = await describe(source, source.endsWith('/') ? '' : basename(source), [])
  return {
    offer,
    load: (body) => readFile(host, paths.get(body.sha256)!),
    stream: (body) => ({ ...body, pieces: readPieces(host, paths.get(body.sha256)!) }),
  }
}

function refuseMounts(host: Host, folder: string): void {
  const mount = mountsBelow(host.files, folder).find((path) => path !== folder)
  if (!mount) return
  throw new NodemendError('mount-in-the-way', `Copying ${folder} would cross the mount point ${mount}.`, {
    hint: 'Unmount it first, or copy the folders beside it one by one.',
  })
}
