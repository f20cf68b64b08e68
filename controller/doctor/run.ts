import { unique } from '#lib/data.ts'
import { toErrorData, type ErrorData } from '#lib/errors.ts'
import { listSome } from '#lib/words.ts'
import { isProblem, type Finding, type Unchecked } from '../model/finding.ts'
import type { UserIO } from '../model/options.ts'
import { rememberSecretsOf } from '../run/masking.ts'
import { RunSession } from '../run/session.ts'
import { OpenRun } from '../store/history.ts'
import { checksByHost, diagnose, type DoctorOptions } from './index.ts'

const FOUND = 2

/** One diagnosis as a stored run, with its events and its exit status. */
export async function runDoctor(
  given: DoctorOptions & { io: UserIO },
): Promise<{ status: number; findings: Finding[] }> {
  const { io } = given
  const settings = { ...given.settings, check: true }
  rememberSecretsOf(settings)
  const hosts = [...(await checksByHost(given)).keys()]
  const playbook = { name: 'doctor', path: '', digest: '' }
  const session = new RunSession(OpenRun.create({ command: 'doctor', playbook, settings, hosts }), settings, io)
  const { emit } = session
  try {
    const diagnosis = await diagnose({ ...given, io: { emit, ask: io.ask }, signal: io.interrupt })
    const { findings, errors, unchecked, scope } = diagnosis
    for (const error of errors) emit({ type: 'error', ...error })
    for (const finding of findings) emit({ type: 'finding', ...finding })
    const unverified = unchecked.map(({ host, check, why }) => ({ host, what: `${check}: ${why}`, check, why }))
    const error = scope.incomplete ? incompleteError(unchecked) : undefined
    if (error) emit({ type: 'error', error })
    emit({ type: 'examined', ...scope })
    const status = session.close({ hosts: diagnosis.hosts, unverified, error })
    return { status: status || (findings.some(isProblem) ? FOUND : 0), findings }
  } catch (thrown) {
    const error = toErrorData(thrown)
    emit({ type: 'error', error })
    return { status: session.close({ hosts: {}, unverified: [], error }), findings: [] }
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
    hint: 'The report has the reasons under "Not checked". Run doctor again once they are resolved.',
  }
}
