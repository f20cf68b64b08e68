import { diagnose } from '#controller/doctor/index.ts'
import type { Action } from '#controller/run/executor/action.ts'
import { groupBy } from '#lib/data.ts'
import { refuse } from '#lib/errors.ts'
import { count, listSome } from '#lib/words.ts'
import type * as specs from './spec.ts'

export const checkHealth: Action<typeof specs.checkHealth> = async ({ skip }, { run, ask, signal }) => {
  const { inventory, settings, emit } = run
  const { findings, errors } = await diagnose({ inventory, settings, skip, signal, io: { emit, ask } })
  const faults = groupBy(
    findings.filter(({ severity }) => severity === 'error'),
    ({ message }) => message,
  )
  const lines = [
    ...faults.map((same) => `${same[0]!.message} (${same[0]!.check} on ${listSome(same.map(({ host }) => host))})`),
    ...errors.map(({ host, error }) => `${host} could not be examined: ${error.message}`),
  ]
  if (lines.length > 0)
    refuse(
      [`doctor finds ${count(lines.length, 'error')}:`, ...lines].join('\n- '),
      '`nodemend doctor` gives the repairs. `-e nodemend_doctor_skip=ID` accepts what one check finds.',
    )
  return { result: { changed: false } }
}
