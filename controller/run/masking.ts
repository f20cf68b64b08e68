import { rememberNamedSecrets } from '../files/written-secrets.ts'
import type { RunEvent } from '../model/events.ts'
import type { RunSettings } from '../model/options.ts'
import { mask, rememberSecret } from '../secrets/index.ts'
import type { RunRecord } from '../store/history.ts'
import { InheritedMasks } from './inherited-masks.ts'

/** Readers go by these, which must survive a password such as `result` or `worker`. */
const STRUCTURE = ['type', 'status', 'run', 'host', 'hosts']

export function rememberSecretsOf({ extraVars, login }: RunSettings): void {
  rememberSecret([login.password, login.becomePassword])
  rememberNamedSecrets(extraVars)
}

/** Makes each event of this run fit to be shown and stored. */
export function eventMasker({ rollbackOf }: RunRecord, settings: RunSettings): (event: RunEvent) => RunEvent {
  if (rollbackOf === undefined) return maskEvent
  const inherited = new InheritedMasks(rollbackOf, settings)
  return (event) => maskEvent(inherited.apply(event))
}

function maskEvent(event: RunEvent): RunEvent {
  const masked = mask(event)
  if (masked === event) return event
  return { ...masked, ...Object.fromEntries(Object.entries(event).filter(([key]) => STRUCTURE.includes(key))) }
}
