import type { WritableHost } from '../os/writable-host.ts'
import { retry } from './retry.ts'

/** Less than a call to the runtime may take, so that one which hangs is not asked twice. */
const RETRY_SECONDS = 10

export function stopContainer(host: WritableHost, id: string, graceSeconds: number): Promise<void> {
  return despiteRaces(host, graceSeconds + RETRY_SECONDS, () => host.containers().stop(id, graceSeconds))
}

export function removeContainer(host: WritableHost, id: string): Promise<void> {
  return despiteRaces(host, RETRY_SECONDS, () => host.containers().remove(id))
}

/** A call fails if the container ends by itself at that moment, or kubelet is removing it. Each runtime has its own words for that. */
function despiteRaces(host: WritableHost, seconds: number, call: () => Promise<void>): Promise<void> {
  const deadline = performance.now() + seconds * 1000
  return retry(host, () => performance.now() < deadline, call)
}
