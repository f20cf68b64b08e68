import { readFileSync } from 'node:fs'
import { basename } from 'node:path'
import type { Action } from '#controller/run/executor/action.ts'
import { badArguments } from '#lib/errors.ts'
import { splitShellWords } from '#lib/shell-words.ts'
import * as specs from './spec.ts'

export const script: Action<typeof specs.script> = ({ cmd, ...args }, context) => {
  const [, first = '', parameters] = /^\s*((?:"[^"]*"|'[^']*'|\\.|[^\s"'\\])*)([^]*)$/.exec(cmd)!
  const [source] = splitShellWords(first)
  if (!source) throw badArguments('script names no file', 'Begin with its path.')
  const body = context.offer(readFileSync(context.findFile('files', source)))
  return context.call(specs.runScript, { ...args, name: basename(source), body, parameters: parameters!.trim() })
}
