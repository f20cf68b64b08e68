import { toErrorData } from '../../protocol/errors.ts'
import { OpenRun } from '../run/history.ts'
import type { Operator } from '../run/options.ts'
import { Proceedings, rememberSecretsOf } from '../run/proceedings.ts'
import { checksByHost, diagnose, isProblem, type Examination, type Finding } from './index.ts'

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
    const { findings, errors, unchecked } = diagnosis
    for (const error of errors) emit({ type: 'error', ...error })
    for (const finding of findings) emit({ type: 'finding', ...finding })
    const unverified = unchecked.map(({ host, check, why }) => ({ host, what: `${check}: ${why}` }))
    const status = proceedings.close({ hosts: diagnosis.hosts, unverified })
    return { status: status || (findings.some(isProblem) ? FOUND : 0), findings }
  } catch (thrown) {
    const error = toErrorData(thrown)
    emit({ type: 'error', error })
    return { status: proceedings.close({ hosts: {}, unverified: [], error }), findings: [] }
  }
}
