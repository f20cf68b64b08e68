import { lstatSync, readlinkSync, realpathSync, statSync } from 'node:fs'
import { basename, join } from 'node:path'
import { NodemendError } from '../../../protocol/errors.ts'
import type { Offer, copy as spec } from '../../../protocol/modules/files/transfer.ts'
import type { ArgsOf } from '../../../protocol/modules/spec.ts'
import { kindOf, listDirectory, readUpTo } from '../../files/disk.ts'
import { LARGEST_FILE, readBytes } from '../../files/text.ts'
import { isVault } from '../../files/vault.ts'
import { evaluate, toText } from '../../template/index.ts'
import type { Action, ActionContext } from '../action.ts'
import { offerText, rememberChecksums } from './checksums.ts'

export const copy: Action<typeof spec> = ({ content, ...args }, context) => {
  if ((content === undefined) === (args.src === undefined)) {
    throw new NodemendError('invalid-argument', 'copy needs either `src` or `content`.', { hint: 'Give one of them.' })
  }
  if (args.src === undefined) {
    const body = offerText(textOf(content, context), context)
    return context.call('copy', { ...args, offer: { type: 'file', name: '', mode: 0o600, body } satisfies Offer })
  }
  if (args.remote_src) return context.call('copy', args)
  const path = context.findFile('files', args.src)
  const name = args.src.endsWith('/') && kindOf(path) === 'directory' ? '' : basename(path)
  const src = name ? path : join(path, '/')
  return context.call('copy', { ...args, src, offer: offerOf(path, name, [], args, context) })
}

function textOf(content: unknown, { scope }: ActionContext): string {
  if (typeof content?.valueOf() !== 'object') return toText(content)
  return toText(evaluate('content | to_json', scope.with({ values: { content }, templated: false })))
}

/** `above` holds the real paths of the folders on the way here, so that a loop of links ends. */
function offerOf(
  path: string,
  name: string,
  above: string[],
  args: Pick<ArgsOf<typeof spec>, 'local_follow' | 'decrypt'>,
  context: ActionContext,
): Offer {
  const isFollowed = () => args.local_follow !== false && kindOf(path) && !above.includes(realpathSync(path))
  const stats = above.length === 0 || isFollowed() ? statSync(path) : lstatSync(path)
  const entry = { name, mode: stats.mode & 0o7777 }
  if (stats.isSymbolicLink()) return { ...entry, type: 'link', target: readlinkSync(path) }
  if (stats.isDirectory()) {
    const trail = [...above, realpathSync(path)]
    const children = listDirectory(path).map((child) => offerOf(join(path, child), child, trail, args, context))
    return { ...entry, type: 'directory', children }
  }
  if (!stats.isFile()) {
    throw new NodemendError('unreadable-file', `${path} is not a regular file.`, { hint: 'Move it out of the source.' })
  }
  const bytes = readUpTo(path, LARGEST_FILE)
  const secret = args.decrypt && isVault(bytes.toString('latin1', 0, 64))
  const plain = secret ? readBytes(path) : bytes
  if (secret) rememberChecksums(plain)
  return { ...entry, type: 'file', body: context.offer(plain), secret }
}
