import { isError, NodemendError } from '../../../protocol/errors.ts'
import type { assertSpec, debugSpec, failSpec } from '../../../protocol/modules/control.ts'
import { mask } from '../../secrets.ts'
import { evaluate, isTrue, render, toText } from '../../template/index.ts'
import type { ControlAction } from './context.ts'

export const debug: ControlAction<typeof debugSpec> = (args, { scope, job }) => {
  if (args.msg !== undefined && args.var !== undefined) {
    throw new NodemendError('invalid-argument', 'debug takes `msg` or `var`, not both', { hint: 'Keep one of them.' })
  }
  if (args.verbosity > job.frame.batch.run.operator.verbosity) {
    return { result: { skipped: true, skipped_reason: 'Verbosity threshold not met.' } }
  }
  if (args.var === undefined) {
    const msg = args.msg ?? ('msg' in job.task.args ? null : 'Hello world!')
    return { result: { msg }, message: shown(msg) }
  }
  try {
    const value = evaluate(args.var, scope)
    return { result: { [args.var]: value }, message: `${args.var}: ${asData(mask({ [args.var]: value })[args.var])}` }
  } catch (error) {
    if (!isError(error, 'undefined-variable')) throw error
    return { result: { [args.var]: `<< error 1 - ${error.message} >>` }, message: `${args.var}: ${error.message}` }
  }
}

export const assert: ControlAction<typeof assertSpec> = ({ that, fail_msg, success_msg, quiet }, { scope }) => {
  const given = typeof that === 'string' && that.trimStart().startsWith('{{') ? render(that, scope) : that
  for (const assertion of [given].flat()) {
    if (isTrue(assertion, scope)) continue
    const msg = render(fail_msg, scope) ?? 'Assertion failed'
    const message = fail_msg === undefined ? `Assertion failed: ${toText(assertion)}` : shown(msg)
    return { result: { assertion, evaluated_to: false, msg }, error: { code: 'task-failed', message } }
  }
  const msg = render(success_msg, scope) ?? 'All assertions passed'
  return { result: { msg }, message: quiet || success_msg === undefined ? undefined : shown(msg) }
}

export const fail: ControlAction<typeof failSpec> = ({ msg }) => ({ result: { failed: true, msg } })

function shown(value: unknown): string {
  if (Array.isArray(value) && value.length > 0 && value.every((line) => typeof line === 'string'))
    return value.join('\n')
  return asData(value)
}

function asData(value: unknown): string {
  return typeof value === 'string' ? value : JSON.stringify(mask(value), null, 2)
}
