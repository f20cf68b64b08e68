import { unique } from '#lib/data.ts'
import { toErrorData } from '#lib/errors.ts'
import type { Finding } from '../model/finding.ts'
import type { UserIO } from '../model/options.ts'
import { rememberSecretsOf } from '../run/masking.ts'
import { RunSession } from '../run/session.ts'
import { OpenRun } from '../store/history.ts'
import type { Bundle } from './bundle.ts'
import { gather } from './gather.ts'
import type { DoctorOptions } from './index.ts'
import { judge, type Diagnosis } from './judge.ts'
import { makeBundle } from './make-bundle.ts'
import { isOwn } from './own-check.ts'
import { loadChecks } from './registry.ts'
import { chooseChecks, chooseHosts, straySilencers } from './selection.ts'
import { statusOf, tell } from './tell.ts'

const GARBLED =
  'With its secrets hidden, the bundle gives other findings than the hosts, as when a password is a common word. ' +
  'Send the page of --report along with it.'

type Request = DoctorOptions & { io: UserIO }

/** One diagnosis as a stored run, with its events and its exit status. */
export async function runDoctor(given: Request): Promise<{ status: number; findings: Finding[]; bundle?: Bundle }> {
  const { io, wantsBundle, skip } = given
  const settings = { ...given.settings, check: true }
  rememberSecretsOf(settings)
  const all = await loadChecks()
  const [chosen, hosts] = [chooseChecks(all, given), chooseHosts(given, all)]
  const playbook = { name: 'doctor', path: '', digest: '' }
  const stored = OpenRun.create({ command: 'doctor', playbook, settings, hosts: hosts.map(({ host }) => host) })
  const session = new RunSession(stored, settings, io)
  const { emit } = session
  try {
    const reading = { ...given, io: { emit, ask: io.ask }, signal: io.interrupt }
    const message = straySilencers(hosts, all)
    if (message) emit({ type: 'warning', message })
    // Whoever gets the bundle may want other checks than those of --only. But no user's command is run unasked.
    const spare = wantsBundle ? chooseChecks(all, { skip }).filter((check) => !isOwn(check)) : []
    const recording = await gather(reading, hosts, unique([...spare, ...chosen]))
    const diagnosis = judge(recording, chosen, all)
    const leftOut = all.filter((check) => !chosen.includes(check)).map(({ id }) => id)
    const bundle = wantsBundle ? await makeBundle(reading, recording, { run: stored.record.id, leftOut }) : undefined
    if (bundle && keysOf(judge(bundle.recording, chosen)) !== keysOf(diagnosis))
      emit({ type: 'warning', message: GARBLED })
    return { status: statusOf(diagnosis, session.close(tell(diagnosis, emit))), findings: diagnosis.findings, bundle }
  } catch (thrown) {
    const error = toErrorData(thrown)
    emit({ type: 'error', error })
    return { status: session.close({ hosts: {}, unverified: [], error }), findings: [] }
  }
}

function keysOf({ findings }: Diagnosis): string {
  return findings.map(({ check, host, severity }) => `${check} ${host} ${severity}`).join()
}
