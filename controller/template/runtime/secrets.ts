import { isError } from '#lib/errors.ts'
import type { UnreadSecret } from '../../files/written-secrets.ts'
import { rememberSecret } from '../../secrets/index.ts'
import { withoutEffects } from '../values/effects.ts'
import { resetSteps } from '../values/limits.ts'
import { Undefined, type Variables } from '../values/values.ts'

let isRemembering = false

/**
 * Reads secrets before a task does, since a host's files may hold them already. No lookup has an effect, and a failure
 * is left for the task that uses the value. Gives those that wait for a variable.
 */
export function readSecretsAhead(secrets: UnreadSecret[], scope: Variables): UnreadSecret[] {
  return secrets.filter((secret) => {
    if (typeof secret !== 'string') {
      secret.openIfPossible()
      return false
    }
    try {
      resetSteps()
      return withoutEffects(() => rememberEvaluated(scope.runText(secret))) instanceof Undefined
    } catch (error) {
      return isError(error, 'undefined-variable')
    }
  })
}

/** For the value of a template under a secret's name. Gives it back. */
export function rememberEvaluated<T>(value: T): T {
  // To remember a mapping is to evaluate its entries, which may lead back here without end.
  if (isRemembering && typeof value === 'object') return value
  const outer = isRemembering
  isRemembering = true
  try {
    rememberSecret(value)
  } finally {
    isRemembering = outer
  }
  return value
}
