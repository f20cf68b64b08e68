import type { TaskResult } from '#protocol/messages.ts'
import type { Performed } from './perform.ts'
import type { HostTask, Run } from './state.ts'
import { isNeverChanged } from './step.ts'
import { withUnknown } from './unknown-values.ts'

export const HOW_TO_RUN = 'If it only reads, `check_mode: false` with `changed_when: false` lets a check run it.'

export function isPreview({ settings, preview }: Run): boolean {
  return settings.check || preview !== undefined
}

/** The result and the `unknown` of a try. If a preview did not run it, its output is marked as not known. */
export function markIfNotRun(hostTask: HostTask, performed: Performed, result: TaskResult) {
  const { task, name } = hostTask
  const { unknown } = performed.reply
  if (!wasNotRun(hostTask, performed)) return { result, unknown }
  // Under nodemend_root, no keyword lets it run.
  const couldRun = task.spec.runs && !result.skip_reason && hostTask.mode === 'check'
  const advised = (text: string) => (couldRun ? `${text.replace(/\.$/, '')}. ${HOW_TO_RUN}` : text)
  const known = [
    'skipped',
    'cmd',
    'results',
    ...(!result.skipped || isNeverChanged(task) ? ['changed'] : []),
    ...(task.failedWhen?.includes(false) ? ['failed'] : []),
  ]
  return {
    result: withUnknown(result, advised(`it depends on "${name}", which was not run`), known),
    unknown: unknown && advised(unknown),
  }
}

function wasNotRun({ run, task, mode }: HostTask, { reply, replayed }: Performed): boolean {
  const { runs, skipsPreview, skipsUnlessDue } = task.spec
  const { result, changes = [], error, unknown } = reply
  if (!isPreview(run) || !(runs || skipsPreview) || replayed || error) return false
  // `creates` or `removes` shows that it is due, and not what it would print.
  if (!result?.skipped) return mode === 'check' && changes.some(({ kind }) => kind === 'command' || kind === 'http')
  return !skipsUnlessDue || Boolean(unknown ?? result.skip_reason)
}
