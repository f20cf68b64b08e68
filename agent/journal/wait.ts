import { setTimeout as sleep } from 'node:timers/promises'
import { isError, messageOf, NodemendError } from '../../protocol/errors.ts'
import type { Machine } from '../host/host.ts'
import type { Wait } from '../modules/module.ts'

const FIRST_PAUSE_MS = 50
const LONGEST_PAUSE_MS = 500

/** `leaving` ends it early: waiting changes nothing, so nobody need wait for a controller that is gone. */
export async function awaitCondition(wait: Wait, machine: Machine, leaving: AbortSignal): Promise<void> {
  const deadline = Date.now() + wait.timeout * 1000
  let told: string | undefined
  for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
    const state = await look(wait)
    if (state === true) return
    machine.signal.throwIfAborted()
    leaving.throwIfAborted()
    if (Date.now() >= deadline) {
      throw new NodemendError('timeout', `waited ${wait.timeout} s for ${wait.what}: ${state}`, { hint: wait.hint })
    }
    if (state !== told) machine.progress(`waiting for ${wait.what}: ${(told = state)}`)
    await sleep(Math.min(wait.every ? wait.every * 1000 : pause, deadline - Date.now()))
  }
}

async function look(wait: Wait): Promise<true | string> {
  try {
    return await wait.until()
  } catch (error) {
    if (isError(error, 'refused', 'bug')) throw error
    return messageOf(error)
  }
}
