import { statSync } from 'node:fs'
import { basename } from 'node:path'
import { readUpTo } from '#controller/files/disk.ts'
import { decodeEscapes } from '#controller/files/escapes.ts'
import { LARGEST_FILE } from '#controller/files/text.ts'
import { isVault } from '#controller/files/vault.ts'
import type { Action } from '#controller/run/executor/action.ts'
import { renderFile } from '#controller/template/index.ts'
import { offerText } from '../checksums.ts'
import { copy, type Offer } from '../copy/spec.ts'
import type * as specs from './spec.ts'

export const template: Action<typeof specs.template> = (given, context) => {
  const { trim_blocks, lstrip_blocks, newline_sequence, ...args } = given
  const path = context.findFile('templates', args.src)
  const scope = context.scope.with({ values: { template_destpath: args.dest }, templated: false })
  const text = renderFile(path, scope, { trim_blocks, lstrip_blocks })
  const newline = decodeEscapes(newline_sequence)
  const offer: Offer = {
    type: 'file',
    name: basename(path),
    mode: statSync(path).mode & 0o7777,
    body: offerText(newline === '\n' ? text : text.replace(/\r?\n/g, newline), context),
    secret: isVault(readUpTo(path, LARGEST_FILE).toString('latin1', 0, 64)),
  }
  return context.call(copy, { ...args, src: path, remote_src: false, decrypt: true, offer })
}
