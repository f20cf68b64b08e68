// A diagnosis as events and an exit status, whether it is of hosts or of a bundle.
import { unique } from '#lib/data.ts'
import type { ErrorData } from '#lib/errors.ts'
import { listSome } from '#lib/words.ts'
import type { Emit, Summary } from '../model/events.ts'
import { isProblem, type Unchecked } from '../model/finding.ts'
import type { Diagnosis } from './judge.ts'

const FOUND = 2

/** Gives what is left for the summary. */
export function tell(diagnosis: Diagnosis, emit: Emit): Pick<Summary, 'hosts' | 'unverified'> & { error?: ErrorData } {
  const { findings, errors, unchecked, scope, hosts } = diagnosis
  for (const error of errors) emit({ type: 'error', ...error })
  for (const finding of findings) emit({ type: 'finding', ...finding })
  const unverified = unchecked.map(({ host, check, why }) => ({ host, what: `${check}: ${why}`, check, why }))
  const error = scope.incomplete ? incompleteError(unchecked) : undefined
  if (error) emit({ type: 'error', error })
  emit({ type: 'examined', ...scope })
  return { hosts, unverified, error }
}

/** A failure to examine outranks what was found. */
export function statusOf({ findings }: Diagnosis, failure: number): number {
  return failure || (findings.some(isProblem) ? FOUND : 0)
}

function incompleteError(unchecked: Unchecked[]): ErrorData {
  const gaps = unchecked.filter(({ incomplete }) => incomplete)
  const [checks, hosts] = [gaps.map(({ check }) => check), gaps.map(({ host }) => host)].map((all) =>
    listSome(unique(all)),
  )
  return {
    code: 'incomplete',
    message: `The diagnosis is incomplete: ${checks} crashed or timed out on ${hosts}.`,
    hint: 'The report has the reasons under "Not checked". Run doctor again once they are resolved.',
  }
}
