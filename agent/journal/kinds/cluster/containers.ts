import type { Machine } from '../../../host/host.ts'
import { retry } from './retry.ts'

/** Less than a call to the runtime may take, so that one which hangs is not asked twice. */
const RETRY_SECONDS = 10

export function stopContainer(machine: Machine, id: string, graceSeconds: number): Promise<void> {
  return despiteRaces(machine, graceSeconds + RETRY_SECONDS, () => machine.containers().stop(id, graceSeconds))
}

export function removeContainer(machine: Machine, id: string): Promise<void> {
  return despiteRaces(machine, RETRY_SECONDS, () => machine.containers().remove(id))
}

/** A call fails if the container ends by itself at that moment, or kubelet is removing it. Each runtime has its own words for that. */
function despiteRaces(machine: Machine, seconds: number, call: () => Promise<void>): Promise<void> {
  const deadline = performance.now() + seconds * 1000
  return retry(machine, () => performance.now() < deadline, call)
}
