import { statSync } from 'node:fs'
import { basename } from 'node:path'
import type { Offer, template as spec } from '../../../protocol/modules/files/transfer.ts'
import { readUpTo } from '../../files/disk.ts'
import { decodeEscapes } from '../../files/escapes.ts'
import { LARGEST_FILE } from '../../files/text.ts'
import { isVault } from '../../files/vault.ts'
import { renderFile } from '../../template/index.ts'
import type { Action } from '../action.ts'
import { offerText } from './checksums.ts'

export const template: Action<typeof spec> = ({ trim_blocks, lstrip_blocks, newline_sequence, ...args }, context) => {
  const path = context.findFile('templates', args.src)
  const scope = context.scope.with({ values: { template_destpath: args.dest }, templated: false })
  const text = renderFile(path, scope, { trimBlocks: trim_blocks, lstripBlocks: lstrip_blocks })
  const newline = decodeEscapes(newline_sequence)
  const offer: Offer = {
    type: 'file',
    name: basename(path),
    mode: statSync(path).mode & 0o7777,
    body: offerText(newline === '\n' ? text : text.replace(/\r?\n/g, newline), context),
    secret: isVault(readUpTo(path, LARGEST_FILE).toString('latin1', 0, 64)),
  }
  return context.call('copy', { ...args, src: path, offer })
}
