import { readFileSync } from 'node:fs'
import { basename } from 'node:path'
import { shellQuote } from '../../../protocol/data.ts'
import { NodemendError } from '../../../protocol/errors.ts'
import type * as specs from '../../../protocol/modules/system/commands.ts'
import { splitShellWords } from '../../../protocol/shell-words.ts'
import { unlessAborted } from '../../../protocol/stopping.ts'
import type { Action } from '../action.ts'

export const raw: Action<typeof specs.raw> = async ({ cmd, executable }, context) => {
  if (!context.live) return { result: { skipped: true, msg: 'raw needs a running host' } }
  if (context.check) return { result: { skipped: true }, unknown: 'A preview does not run raw commands.' }
  const line = executable ? `${shellQuote(executable)} -c ${shellQuote(cmd)}` : cmd
  const connection = await unlessAborted(context.signal, context.connection)
  const { cut } = context
  const output = await unlessAborted(cut, () => connection.exec(line, { user: context.becomeUser })).finally(() => {
    const what = 'the process of a raw command, which has no agent to signal it'
    if (cut.aborted) context.leaveBehind(`raw ${context.host}`, what)
  })
  const failure = output.rc !== 0 && { failed: true, msg: 'non-zero return code' }
  return { result: { ...output, changed: true, ...failure } }
}

export const script: Action<typeof specs.script> = ({ cmd, ...args }, context) => {
  const [, first = '', parameters] = /^\s*((?:"[^"]*"|'[^']*'|\\.|[^\s"'\\])*)([^]*)$/.exec(cmd)!
  const [source] = splitShellWords(first)
  if (!source) throw new NodemendError('invalid-argument', 'script names no file', { hint: 'Begin with its path.' })
  const body = context.offer(readFileSync(context.findFile('files', source)))
  return context.call('run_script', { ...args, name: basename(source), body, parameters: parameters!.trim() })
}
