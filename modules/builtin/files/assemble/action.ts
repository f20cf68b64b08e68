import { join } from 'node:path'
import { isFile, kindOf, listDirectory, readUpTo } from '#controller/files/disk.ts'
import { decodeEscapes } from '#controller/files/escapes.ts'
import { LARGEST_FILE, readBytes } from '#controller/files/text.ts'
import type { Action } from '#controller/run/executor/action.ts'
import { failure } from '#lib/errors.ts'
import { rememberChecksums } from '../checksums.ts'
import { copy, type Offer } from '../copy/spec.ts'
import { chooseFragments, joinFragments } from './fragments.ts'
import * as specs from './spec.ts'

export const assemble: Action<typeof specs.assemble> = (args, context) => {
  const delimiter = args.delimiter && decodeEscapes(args.delimiter, { octal: true })
  if (args.remote_src) return context.call(specs.assemble, { ...args, delimiter })
  const folder = context.findFile('files', args.src)
  if (kindOf(folder) !== 'directory') throw failure(`${folder} is not a folder.`, 'Name the folder with the fragments.')
  const paths = chooseFragments(listDirectory(folder), args)
    .map((name) => join(folder, name))
    .filter(isFile)
  const stored = paths.map((path) => readUpTo(path, LARGEST_FILE))
  const fragments = args.decrypt ? paths.map(readBytes) : stored
  const secret = fragments.some((bytes, at) => !bytes.equals(stored[at]!))
  const bytes = joinFragments(fragments, delimiter)
  if (secret) rememberChecksums(bytes)
  const offer: Offer = { type: 'file', name: '', mode: 0o600, body: context.offer(bytes), secret }
  return context.call(copy, { ...args, src: folder, force: true, follow: false, offer })
}
