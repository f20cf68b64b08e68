import type { Action } from '#controller/run/executor/action.ts'
import { askToGoOn } from '#controller/run/executor/consent.ts'
import { previewRest } from '#controller/run/strategy/plays.ts'
import type * as specs from './spec.ts'

export const confirm: Action<typeof specs.confirm> = async ({ prompt }, { run, progress }) => {
  if (run.settings.check || run.preview || run.confirmed) return { result: {} }
  progress('previewing the rest of the playbook')
  const steps = await previewRest(run)
  run.emit({ type: 'plan', steps })
  // A script must not come to rely on there being nothing to change, so the question is left out only on a terminal.
  if (steps.length > 0 || !run.io.ask) await askToGoOn(prompt, run.io)
  run.confirmed = true
  return { result: {} }
}
