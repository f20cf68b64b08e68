import { forEachEntry, isScalar, rememberSecret } from './known.ts'

const SECRET_NAME = /(?:(?:^|[_-])pass|passwd|passwords?|passphrase|secret|token|private[_-]?key|certificate[_-]?key)$/i
/** `bypass` is no secret's name. */
const CAMEL_CASE_PASS = /[a-z\d]Pass$/

/** Whether a variable or a key of this name holds a secret, such as `ansible_become_password` or `adminToken`. */
export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name) || CAMEL_CASE_PASS.test(name)
}

/** At any depth of what a host reports. There a mapping under a secret's name is a description, as of the package passwd. */
export function rememberReportedSecrets(value: unknown): void {
  forEachEntry(value, (name, item) => {
    rememberIfNamed(name, item)
    if (Array.isArray(item) && isSecretName(name)) rememberSecret(item.filter(isScalar))
    rememberReportedSecrets(item)
  })
}

/** For a single text or number. Gives it back. */
export function rememberIfNamed<T>(name: string, value: T): T {
  if (isScalar(value) && isSecretName(name)) rememberSecret(value)
  return value
}
