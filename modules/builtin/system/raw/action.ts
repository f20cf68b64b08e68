import type { Action } from '#controller/run/executor/action.ts'
import { shellQuote } from '#lib/data.ts'
import { unlessAborted } from '#lib/stopping.ts'
import type * as specs from './spec.ts'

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
