import type { Action } from '#controller/run/executor/action.ts'
import { isTrue, render, toText } from '#controller/template/index.ts'
import { formatMessage } from '../format.ts'
import type * as specs from './spec.ts'

export const assert: Action<typeof specs.assert> = ({ that, fail_msg, success_msg, quiet }, { scope }) => {
  const given = typeof that === 'string' && that.trimStart().startsWith('{{') ? render(that, scope) : that
  for (const assertion of [given].flat()) {
    if (isTrue(assertion, scope)) continue
    const msg = render(fail_msg, scope) ?? 'Assertion failed'
    const message = fail_msg === undefined ? `Assertion failed: ${toText(assertion)}` : formatMessage(msg)
    return { result: { assertion, evaluated_to: false, msg }, error: { code: 'task-failed', message } }
  }
  const msg = render(success_msg, scope) ?? 'All assertions passed'
  return { result: { msg }, message: quiet || success_msg === undefined ? undefined : formatMessage(msg) }
}
