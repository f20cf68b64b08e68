import { toErrorData, type ErrorData } from '../../protocol/errors.ts'
import { listSome } from '../report/text.ts'
import { OpenRun } from '../run/history.ts'
import type { Operator } from '../run/options.ts'
import { rememberSecretsOf } from '../run/masking.ts'
import { Proceedings } from '../run/proceedings.ts'
import { unique } from './check.ts'
import { checksByHost, diagnose, isProblem, type Examination, type Finding, type Unchecked } from './index.ts'

const FOUND = 2

/** One diagnosis as a stored run, with its events and its exit status. */
export async function consult(
  given: Examination & { operator: Operator },
): Promise<{ status: number; findings: Finding[] }> {
  const { operator } = given
  const settings = { ...given.settings, check: true }
  rememberSecretsOf(settings)
  const hosts = [...checksByHost(given).keys()]
  const playbook = { name: 'doctor', path: '', digest: '' }
  const proceedings = new Proceedings(
    OpenRun.create({ command: 'doctor', playbook, settings, hosts }),
    settings,
    operator,
  )
  const { emit } = proceedings
  try {
    const diagnosis = await diagnose({ ...given, operator: { emit, ask: operator.ask }, signal: operator.interrupt })
    const { findings, errors, unchecked, scope } = diagnosis
    for (const error of errors) emit({ type: 'error', ...error })
    for (const finding of findings) emit({ type: 'finding', ...finding })
    const unverified = unchecked.map(({ host, check, why }) => ({ host, what: `${check}: ${why}` }))
    const error = scope.incomplete ? incompleteError(unchecked) : undefined
    if (error) emit({ type: 'error', error })
    emit({ type: 'examined', ...scope })
    const status = proceedings.close({ hosts: diagnosis.hosts, unverified, error })
    return { status: status || (findings.some(isProblem) ? FOUND : 0), findings }
  } catch (thrown) {
    const error = toErrorData(thrown)
    emit({ type: 'error', error })
    return { status: proceedings.close({ hosts: {}, unverified: [], error }), findings: [] }
  }
}

function incompleteError(unchecked: Unchecked[]): ErrorData {
  const gaps = unchecked.filter(({ incomplete }) => incomplete)
  const [checks, hosts] = [gaps.map(({ check }) => check), gaps.map(({ host }) => host)].map((all) =>
    listSome(unique(all)),
  )
  return {
    code: 'incomplete',
    message: `The diagnosis is incomplete: ${checks} crashed or timed out on ${hosts}.`,
    hint: 'The report has the reasons under "Not checked". Run doctor again once they are mended.',
  }
}
