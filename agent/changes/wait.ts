import { isError, isProgrammingError, messageOf, NodemendError } from '#lib/errors.ts'
import { pause, unlessAborted } from '#lib/stopping.ts'
import type { Wait } from '../api/plan.ts'
import type { WritableHost } from '../os/writable-host.ts'

const FIRST_PAUSE_MS = 50
const LONGEST_PAUSE_MS = 500

export async function awaitCondition(wait: Wait, host: WritableHost): Promise<void> {
  const deadline = Date.now() + wait.timeout * 1000
  let told: string | undefined
  for (let gap = FIRST_PAUSE_MS; ; gap = Math.min(gap * 2, LONGEST_PAUSE_MS)) {
    const state = await unlessAborted(host.stopping, () => look(wait))
    if (state === true) return
    host.signal.throwIfAborted()
    if (Date.now() >= deadline) {
      const message = [`waited ${wait.timeout} s for ${wait.what}: ${state}`, await wait.evidence?.()]
      throw new NodemendError('timeout', message.filter(Boolean).join('\n'), { hint: wait.hint })
    }
    if (state !== told) host.progress(`waiting for ${wait.what}: ${(told = state)}`, deadline)
    await pause(Math.min(wait.every ? wait.every * 1000 : gap, deadline - Date.now()), host.stopping)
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
