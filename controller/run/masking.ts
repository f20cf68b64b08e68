import type { RunEvent } from '../events.ts'
import { mask, rememberNamedSecrets, rememberSecret } from '../secrets.ts'
import type { RunRecord } from './history.ts'
import { InheritedMasks } from './inherited-masks.ts'
import type { RunSettings } from './options.ts'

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
