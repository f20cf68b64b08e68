import { lstatSync, readlinkSync, realpathSync, statSync } from 'node:fs'
import { basename, join } from 'node:path'
import { kindOf, listDirectory, readRange, readUpTo } from '#controller/files/disk.ts'
import { LARGEST_FILE, readBytes } from '#controller/files/text.ts'
import { isVault } from '#controller/files/vault.ts'
import type { Action, ActionContext } from '#controller/run/executor/action.ts'
import { evaluate, toText } from '#controller/template/index.ts'
import { badArguments, NodemendError } from '#lib/errors.ts'
import { memoryAllowance } from '#lib/pieces.ts'
import type { ArgsOf } from '#protocol/spec.ts'
import { offerText, rememberChecksums } from '../checksums.ts'
import * as specs from './spec.ts'
import type { Offer } from './spec.ts'

interface Offering {
  args: Pick<ArgsOf<typeof specs.copy>, 'local_follow' | 'decrypt'>
  context: ActionContext
  fitsInMemory: (size: number) => boolean
}

export const copy: Action<typeof specs.copy> = async ({ content, ...args }, context) => {
  if ((content === undefined) === (args.src === undefined))
    throw badArguments('copy needs either `src` or `content`.', 'Give one of them.')
  if (args.src === undefined) {
    const body = offerText(textOf(content, context), context)
    return context.call(specs.copy, { ...args, offer: { type: 'file', name: '', mode: 0o600, body } satisfies Offer })
  }
  if (args.remote_src) return context.call(specs.copy, args)
  const path = context.findFile('files', args.src)
  const name = args.src.endsWith('/') && kindOf(path) === 'directory' ? '' : basename(path)
  const offering = { args, context, fitsInMemory: memoryAllowance() }
  const src = name ? path : join(path, '/')
  return context.call(specs.copy, { ...args, src, offer: await offerPath(path, name, [], offering) })
}

function textOf(content: unknown, { scope }: ActionContext): string {
  if (typeof content?.valueOf() !== 'object') return toText(content)
  return toText(evaluate('content | to_json', scope.with({ values: { content }, templated: false })))
}

/** `above` holds the real paths of the folders on the way here, so that a loop of links ends. */
async function offerPath(path: string, name: string, above: string[], offering: Offering): Promise<Offer> {
  const { args, context, fitsInMemory } = offering
  const isFollowed = () => args.local_follow !== false && kindOf(path) && !above.includes(realpathSync(path))
  const stats = above.length === 0 || isFollowed() ? statSync(path) : lstatSync(path)
  const entry = { name, mode: stats.mode & 0o7777 }
  if (stats.isSymbolicLink()) return { ...entry, type: 'link', target: readlinkSync(path) }
  if (stats.isDirectory()) {
    const trail = [...above, realpathSync(path)]
    const children: Offer[] = []
    for (const child of listDirectory(path)) children.push(await offerPath(join(path, child), child, trail, offering))
    return { ...entry, type: 'directory', children }
  }
  if (!stats.isFile()) {
    throw new NodemendError('unreadable-file', `${path} is not a regular file.`, { hint: 'Move it out of the source.' })
  }
  const secret = args.decrypt && isVault(readRange(path, 0, 64).toString('latin1'))
  if (!secret && !fitsInMemory(stats.size)) return { ...entry, type: 'file', body: await context.offerFile(path) }
  const plain = secret ? readBytes(path) : readUpTo(path, LARGEST_FILE)
  if (secret) rememberChecksums(plain)
  return { ...entry, type: 'file', body: context.offer(plain), secret }
}
