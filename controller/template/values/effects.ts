// Values are also read that no task has asked for, to learn their secrets. That must not run a program or write a file.
import { noteUnreadSecret } from '../../secrets/index.ts'
import { failed } from './limits.ts'

let depth = 0

export function withoutEffects<T>(work: () => T): T {
  depth++
  try {
    return work()
  } finally {
    depth--
  }
}

export function mayHaveEffects(): boolean {
  return depth === 0
}

/** For what has an effect or takes long. */
export function onlyOnDemand(name: string): void {
  if (mayHaveEffects()) return
  noteUnreadSecret()
  throw failed(`\`${name}\` runs only when a task needs it.`)
}
