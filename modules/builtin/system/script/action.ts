import { readFileSync } from 'node:fs'
import { basename } from 'node:path'
import { readBytes } from '#controller/files/text.ts'
import type { Action } from '#controller/run/executor/action.ts'
import { badArguments } from '#lib/errors.ts'
import { splitShellWords } from '#lib/shell-words.ts'
import * as specs from './spec.ts'

export const script: Action<typeof specs.script> = ({ cmd, decrypt, ...args }, context) => {
  const [, first = '', parameters] = /^\s*((?:"[^"]*"|'[^']*'|\\.|[^\s"'\\])*)([^]*)$/.exec(cmd)!
  const [source] = splitShellWords(first)
  if (!source) throw badArguments('script names no file', 'Begin with its path.')
  const path = context.findFile('files', source)
  const body = context.offer(decrypt ? readBytes(path) : readFileSync(path))
  return context.call(specs.runScript, { ...args, name: basename(source), body, parameters: parameters!.trim() })
}
