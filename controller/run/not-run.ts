import type { TaskResult } from '../../protocol/messages.ts'
import type { Performed } from './perform.ts'
import type { Run } from './state.ts'
import { isHarmless, type Job } from './step.ts'
import { withDoubt } from './unknown-values.ts'

/** What these would do or answer cannot be told without running them. */
export const COMMANDS = ['command', 'shell', 'script', 'raw', 'uri']
const LEFT_OUT = [...COMMANDS, 'wait_for', 'fetch']

export const HOW_TO_RUN = 'If it only reads, `check_mode: false` with `changed_when: false` lets a check run it.'

export function isPreview({ settings, preview }: Run): boolean {
  return settings.check || preview !== undefined
}

/** The result and the `unknown` of a try. If a preview did not run it, its output is marked as not known. */
export function markIfNotRun(job: Job, performed: Performed, result: TaskResult) {
  const { task, name } = job
  const { unknown } = performed.reply
  if (!wasNotRun(job, performed)) return { result, unknown }
  // Under nodemend_root, no keyword lets it run.
  const couldRun = COMMANDS.includes(task.spec.name) && !result.skip_reason && job.mode === 'check'
  const advised = (text: string) => (couldRun ? `${text.replace(/\.$/, '')}. ${HOW_TO_RUN}` : text)
  const known = [
    'skipped',
    'cmd',
    'results',
    ...(!result.skipped || isHarmless(task) ? ['changed'] : []),
    ...(task.failedWhen?.includes(false) ? ['failed'] : []),
  ]
  return {
    result: withDoubt(result, advised(`it depends on "${name}", which was not run`), known),
    unknown: unknown && advised(unknown),
  }
}

function wasNotRun({ frame, task, mode }: Job, { reply, replayed }: Performed): boolean {
  const { name } = task.spec
  const { result, changes = [], error, unknown } = reply
  if (!isPreview(frame.batch.run) || !LEFT_OUT.includes(name) || replayed || error) return false
  // `creates` or `removes` shows that it is due, and not what it would print.
  if (!result?.skipped) return mode === 'check' && changes.some(({ kind }) => kind === 'command' || kind === 'http')
  // A script that is not due is skipped by a real run too.
  return name !== 'script' || Boolean(unknown ?? result.skip_reason)
}
