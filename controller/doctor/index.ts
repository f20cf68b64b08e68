import { rememberSecretsOf } from '../run/masking.ts'
import { gather, type Gathering } from './gather.ts'
import { judge, type Diagnosis } from './judge.ts'
import { loadChecks } from './registry.ts'
import { assignChecks, chooseChecks, chooseHosts, type Selection } from './selection.ts'

export type { Diagnosis }
export type DoctorOptions = Gathering & Selection

/** Stores no run. The operator hears only of the connections: their progress, warnings and questions. */
export async function diagnose(given: DoctorOptions): Promise<Diagnosis> {
  rememberSecretsOf(given.settings)
  const all = await loadChecks()
  const chosen = chooseChecks(all, given)
  return judge(await gather(given, chooseHosts(given, all), chosen), chosen)
}

/** The hosts to examine, each with its checks. Invalid input throws here, before any is contacted. */
export async function checksByHost(given: Omit<DoctorOptions, 'io'>): Promise<Map<string, string[]>> {
  const all = await loadChecks()
  const chosen = chooseChecks(all, given)
  return assignChecks(chooseHosts(given, all), chosen)
}
