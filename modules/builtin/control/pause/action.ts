import { setTimeout as sleep } from 'node:timers/promises'
import type { Action } from '#controller/run/executor/action.ts'
import { rememberSecret } from '#controller/secrets/index.ts'
import type * as specs from './spec.ts'

export const pause: Action<typeof specs.pause> = async ({ seconds, minutes, prompt, echo }, context) => {
  const { ask, signal, progress, run } = context
  const duration = seconds ?? (minutes === undefined ? undefined : minutes * 60)
  const started = Date.now()
  const warnings: string[] = []
  let answer = ''
  if (duration === undefined) {
    if (ask) answer = await ask(`${prompt ?? 'Press Enter to go on'}: `, { hidden: !echo })
    else warnings.push('there is no terminal, so the pause did not wait for an answer')
    if (!echo) rememberSecret(answer)
  } else if (!run.preview) {
    progress(prompt ?? `pausing for ${duration} s`)
    await sleep(Math.max(duration, 0) * 1000, undefined, { signal })
  }
  const waited = (Date.now() - started) / 1000
  const [length, unit] = seconds === undefined ? [waited / 60, 'minutes'] : [waited, 'seconds']
  const times = { start: localTime(started), stop: localTime(Date.now()), delta: Math.floor(waited) }
  const stdout = `Paused for ${length.toFixed(2)} ${unit}`
  return { result: { rc: 0, echo, user_input: answer, ...times, stdout, stderr: '' }, warnings }
}

/** As Python prints it. */
function localTime(milliseconds: number): string {
  const shifted = new Date(milliseconds - new Date(milliseconds).getTimezoneOffset() * 60_000)
  return shifted.toISOString().replace('T', ' ').replace('Z', '000')
}
