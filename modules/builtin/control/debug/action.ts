import type { Action } from '#controller/run/executor/action.ts'
import { mask } from '#controller/secrets/index.ts'
import { evaluate } from '#controller/template/index.ts'
import { badArguments, isError } from '#lib/errors.ts'
import { formatMessage, formatValue } from '../format.ts'
import type * as specs from './spec.ts'

export const debug: Action<typeof specs.debug> = (args, { scope, run, hostTask }) => {
  if (args.msg !== undefined && args.var !== undefined) {
    throw badArguments('debug takes `msg` or `var`, not both', 'Keep one of them.')
  }
  if (args.verbosity > run.io.verbosity) {
    return { result: { skipped: true, skipped_reason: 'Verbosity threshold not met.' } }
  }
  if (args.var === undefined) {
    const msg = args.msg ?? ('msg' in hostTask.task.args ? null : 'Hello world!')
    return { result: { msg }, message: formatMessage(msg) }
  }
  try {
    const result = { [args.var]: evaluate(args.var, scope) }
    return { result, message: `${args.var}: ${formatValue(mask(result)[args.var])}` }
  } catch (error) {
    if (!isError(error, 'undefined-variable')) throw error
    return { result: { [args.var]: `<< error 1 - ${error.message} >>` }, message: `${args.var}: ${error.message}` }
  }
}
