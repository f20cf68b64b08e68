// What user and group share in their use of useradd, groupadd and their kin.
import { failure, type NodemendError } from '#lib/errors.ts'

/** The options that take the place of settings in login.defs. */
export function overrides(settings: Record<string, string | number | undefined>): string[] {
  return Object.entries(settings).flatMap(([name, value]) => (value === undefined ? [] : ['-K', `${name}=${value}`]))
}

/** For a result. As in Ansible, a stream that was silent is left out. */
export function outputOf(outcomes: unknown[]): Record<string, string> {
  return Object.fromEntries(outcomes.flatMap((outcome) => Object.entries(outcome ?? {})).filter(([, text]) => text))
}

export function inDirectory(kind: 'user' | 'group', name: string): NodemendError {
  return failure(`The ${kind} ${name} comes from a directory such as LDAP, and not from /etc.`, 'Change it there.')
}
