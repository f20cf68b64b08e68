import { diagnose } from '#controller/doctor/index.ts'
import type { Action, ActionContext } from '#controller/run/executor/action.ts'
import { groupBy } from '#lib/data.ts'
import { refuse } from '#lib/errors.ts'
import { count, listSome } from '#lib/words.ts'
import { pause } from '../../../builtin/keep-trying.ts'
import type * as specs from './spec.ts'

export const checkHealth: Action<typeof specs.checkHealth> = async ({ skip, timeout }, context) => {
  const deadline = Date.now() + timeout * 1000
  for (;;) {
    const errors = await findErrors(context, skip)
    if (errors.length === 0) return { result: { changed: false } }
    if (Date.now() >= deadline)
      refuse(
        [`doctor finds ${count(errors.length, 'error')}:`, ...errors].join('\n- '),
        '`nodemend doctor` gives the repairs. `-e nodemend_doctor_skip=ID` accepts what one check finds.',
      )
    context.progress(`waiting for the cluster to settle: ${errors[0]}`, deadline)
    await pause(5, context)
  }
}

async function findErrors({ run, ask, signal }: ActionContext, skip: string[]): Promise<string[]> {
  const { inventory, settings, emit } = run
  const { findings, errors } = await diagnose({ inventory, settings, skip, signal, io: { emit, ask } })
  const faults = groupBy(
    findings.filter(({ severity }) => severity === 'error'),
    ({ message }) => message,
  )
  return [
    ...faults.map((same) => `${same[0]!.message} (${same[0]!.check} on ${listSome(same.map(({ host }) => host))})`),
    ...errors.map(({ host, error }) => `${host} could not be examined: ${error.message}`),
  ]
}
