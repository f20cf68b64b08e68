// Limits the logins that are under way at once. OpenSSH's are paced here too.
import { setTimeout as sleep } from 'node:timers/promises'
import pLimit from 'p-limit'
import { oncePerKey } from '#lib/data.ts'
import { isError, NodemendError } from '#lib/errors.ts'
import { describeEndpoint, type Endpoint } from '../config/endpoint.ts'

/** sshd's default MaxStartups begins to drop at 10 connections that have not logged in. */
const slotsAt = oncePerKey(() => pLimit(8))
const slotsInAll = pLimit(64)
const FEWEST_SLOTS = 2
const LONGEST_PAUSE_MS = 1000
const RETRIES_WHEN_DROPPED = 8

/** The server hung up before it showed its key, so nothing was sent and trying again is safe. */
export class Dropped extends NodemendError {
  constructor(endpoint: Endpoint, detail: string) {
    super('unreachable', `${describeEndpoint(endpoint)} hung up before the handshake: ${detail}`, {
      hint: 'Check that this is an SSH port, and sshd’s MaxStartups, PerSourcePenalties and any ban list.',
    })
  }
}

/** Runs a handshake when the server, or the bastion before it, has room for one. Each drop narrows that room. */
export async function paced<T>(endpoint: Endpoint, handshake: () => Promise<T>): Promise<T> {
  const gate = slotsAt(endpoint.proxyCommand?.template ?? describeEndpoint(endpoint.jump ?? endpoint))
  let attempts = Number(endpoint.word('connectionattempts') ?? 1)
  let drops = 0
  for (;;) {
    try {
      return await gate(() => slotsInAll(handshake))
    } catch (error) {
      if (error instanceof Dropped && ++drops <= RETRIES_WHEN_DROPPED) {
        gate.concurrency = Math.max(FEWEST_SLOTS, gate.concurrency - 1)
        await sleep(Math.min(50 * 2 ** drops, LONGEST_PAUSE_MS) * (0.5 + Math.random() / 2))
      } else if (isError(error, 'unreachable') && --attempts > 0) await sleep(LONGEST_PAUSE_MS)
      else throw error
    }
  }
}
