import { isError, messageOf, NodemendError } from '../../protocol/errors.ts'
import { isProgrammingError } from '../../protocol/programming-error.ts'
import { pause, unlessAborted } from '../../protocol/stopping.ts'
import type { Machine } from '../host/host.ts'
import type { Wait } from '../modules/module.ts'

const FIRST_PAUSE_MS = 50
const LONGEST_PAUSE_MS = 500

export async function awaitCondition(wait: Wait, machine: Machine): Promise<void> {
  const deadline = Date.now() + wait.timeout * 1000
  let told: string | undefined
  for (let gap = FIRST_PAUSE_MS; ; gap = Math.min(gap * 2, LONGEST_PAUSE_MS)) {
    const state = await unlessAborted(machine.stopping, () => look(wait))
    if (state === true) return
    machine.signal.throwIfAborted()
    if (Date.now() >= deadline) {
      const message = [`waited ${wait.timeout} s for ${wait.what}: ${state}`, await wait.evidence?.()]
      throw new NodemendError('timeout', message.filter(Boolean).join('\n'), { hint: wait.hint })
    }
    if (state !== told) machine.progress(`waiting for ${wait.what}: ${(told = state)}`, deadline)
    await pause(Math.min(wait.every ? wait.every * 1000 : gap, deadline - Date.now()), machine.stopping)
  }
}

async function look(wait: Wait): Promise<true | string> {
  try {
    return await wait.until()
  } catch (error) {
    if (isError(error, 'refused') || isProgrammingError(error)) throw error
    return messageOf(error)
  }
}
