import { statSync } from 'node:fs'
import { basename } from 'node:path'
import { readUpTo } from '#controller/files/disk.ts'
import { decodeEscapes } from '#controller/files/escapes.ts'
import { LARGEST_FILE } from '#controller/files/text.ts'
import { isVault } from '#controller/files/vault.ts'
import type { Action } from '#controller/run/executor/action.ts'
import { holdsKnownSecret } from '#controller/secrets/index.ts'
import { renderFile } from '#controller/template/index.ts'
import { offerText } from '../checksums.ts'
import { copy, type Offer } from '../copy/spec.ts'
import type * as specs from './spec.ts'

export const template: Action<typeof specs.template> = (args, context) => {
  const path = context.findFile('templates', args.src)
  const scope = context.scope.with({ values: { template_destpath: args.dest }, templated: false })
  const text = renderFile(path, scope, { ...args, newline_sequence: decodeEscapes(args.newline_sequence) })
  const offer: Offer = {
    type: 'file',
    name: basename(path),
    mode: statSync(path).mode & 0o7777,
    body: offerText(text, context, args.output_encoding),
    // A secret in another encoding would not be known for one in a diff.
    secret:
      isVault(readUpTo(path, LARGEST_FILE).toString('latin1', 0, 64)) ||
      (args.output_encoding !== undefined && holdsKnownSecret(text)),
  }
  return context.call(copy, { ...args, src: path, remote_src: false, decrypt: true, offer })
}
