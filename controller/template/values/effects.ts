// Values are also read before a task asks for them, to learn their secrets or to read ahead. That must not run a program or write a file.
import { noteUnreadSecret } from '../../secrets/index.ts'
import { failed } from './limits.ts'

/** Set while effects are barred. */
let whenRefused: (() => void) | undefined
let effects = 0

export function withoutEffects<T>(work: () => T, onRefusal = noteUnreadSecret): T {
  const outer = whenRefused
  whenRefused = onRefusal
  try {
    return work()
  } finally {
    whenRefused = outer
  }
}

/** Whether an effect is allowed now. If so, it is counted. */
export function allowEffect(): boolean {
  if (!whenRefused) effects++
  return !whenRefused
}

/** What was read from a host before an effect may be out of date after it. */
export function effectsOfTemplates(): number {
  return effects
}

/** For what has an effect or takes long. */
export function onlyOnDemand(name: string): void {
  if (allowEffect()) return
  whenRefused!()
  throw failed(`\`${name}\` runs only when a task needs it.`)
}
