import { NodemendError } from '#lib/errors.ts'
import type { AgentMethods, ControllerMethods } from '#protocol/messages.ts'
import type { Peer } from '#protocol/peer.ts'

/** An agent takes 90 s without a word for a dead controller. */
const LONGEST_PING_PAUSE_MS = 15_000

export class Silence extends NodemendError {}

/** Pings the agent, and hangs up once it has said nothing for four times the connection's timeout. */
export function watchForSilence(agent: Peer<AgentMethods, ControllerMethods>, timeoutSeconds: number): void {
  const limit = timeoutSeconds * 4
  const pause = Math.min(timeoutSeconds * 1000, LONGEST_PING_PAUSE_MS)
  let heard = agent.lastHeard
  let unanswered = 0
  // Counted in ticks, not by the clock, so that a laptop that slept does not blame its hosts.
  const watch = setInterval(() => {
    unanswered = agent.lastHeard === heard ? unanswered + 1 : 0
    heard = agent.lastHeard
    if (unanswered * pause < limit * 1000) agent.request('ping', null).catch(() => {})
    else agent.close(new Silence('unreachable', `the host has been silent for ${limit} s`))
  }, pause).unref()
  void agent.closed.then(() => clearInterval(watch))
}
