import type { confirmSpec } from '../../../protocol/modules/control.ts'
import { askToGoOn } from '../../run/consent.ts'
import { previewRest } from '../../run/new-run.ts'
import type { ControlAction } from './context.ts'

export const confirm: ControlAction<typeof confirmSpec> = async ({ prompt }, { job, progress }) => {
  const { run } = job.frame.batch
  if (run.settings.check || run.preview || run.confirmed) return { result: {} }
  progress('previewing the rest of the playbook')
  const steps = await previewRest(run)
  run.emit({ type: 'plan', steps })
  // A script must not come to rely on there being nothing to change, so only a person is spared the question.
  if (steps.length > 0 || !run.operator.ask) await askToGoOn(prompt, run.operator)
  run.confirmed = true
  return { result: {} }
}
