import { isDict, type Dict } from '../../protocol/data.ts'
import { VaultValue } from '../files/vault.ts'
import { Verbatim } from '../files/verbatim.ts'
import { isSecretName, rememberSecret } from '../secrets.ts'

/** Has the literal values of password variables masked from now on, at any depth. */
export function rememberPasswords(vars: Dict | unknown[]): void {
  for (const [name, value] of Object.entries(vars)) {
    if (isDict(value) || Array.isArray(value)) rememberPasswords(value)
    else if (isSecretName(name)) rememberSecret(literalOf(value))
  }
}

function literalOf(value: unknown): string | undefined {
  if (value instanceof Verbatim) return value instanceof VaultValue ? undefined : value.text
  if (typeof value?.valueOf() === 'number') return String(value)
  // In an INI file, `update_password=false` is text too.
  return typeof value === 'string' && !/\{[{%]|^(?:true|false)$/i.test(value) ? value : undefined
}
