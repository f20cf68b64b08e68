import { isError } from '../../protocol/errors.ts'
import { isKnownSecret, rememberReportedSecrets, rememberSecret, type UnreadSecret } from '../secrets.ts'
import { resetSteps } from './limits.ts'
import { runInline } from './render.ts'
import type { Scope } from './scope.ts'
import { orUndefined, Undefined } from './values.ts'

/** What these give tells nothing of their input that is worth hiding. */
const KEEP_NO_SECRET = ['ternary', 'type_debug', 'dirname', 'basename']
const PARSERS = ['from_json', 'from_yaml', 'from_yaml_all']

let isRemembering = false

/**
 * Reads secrets before a task does, since a host's files may hold them already. No lookup has an effect, and a failure
 * is left for the task that uses the value. Gives those that wait for a variable.
 */
export function readSecretsAhead(secrets: UnreadSecret[], scope: Scope): UnreadSecret[] {
  return secrets.filter((secret) => {
    if (typeof secret !== 'string') {
      secret.openIfPossible()
      return false
    }
    try {
      resetSteps()
      return rememberEvaluated(orUndefined(() => runInline(secret, scope))) instanceof Undefined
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

/** What a filter makes of a secret is one too, and a parser may bring new ones to light. */
export function rememberFiltered(filter: string, input: unknown, output: unknown): void {
  if (typeof input !== 'string') return
  const isParser = PARSERS.includes(filter)
  if (isParser) rememberReportedSecrets(output)
  const keepsSecret = isParser || (typeof output === 'string' && !KEEP_NO_SECRET.includes(filter))
  if (keepsSecret && isKnownSecret(input)) rememberSecret(output)
}
