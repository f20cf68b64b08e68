// The settings of ansible.cfg that playbooks ask for.
import { dirname, resolve } from 'node:path'
import { expandPath, readConfig } from '../../files/ansible-cfg.ts'
import { toBoolean } from '../filters/general.ts'
import { oneOf } from '../values/call.ts'
import { failed } from '../values/limits.ts'
import { asString } from '../values/types.ts'
import type { Builtins } from '../values/values.ts'
import { optionsOf, toInteger } from './options.ts'

type Convert = (text: string, folder: string) => unknown

const text: Convert = (value) => value.replace(/^(["'])(.*)\1$/, '$2')
const count: Convert = (value) => toInteger(value, 'the setting')
const path: Convert = (value, folder) => resolve(folder, expandPath(value.trim()))
const paths =
  (separator: string): Convert =>
  (value, folder) =>
    value.split(separator).map((part) => path(part, folder))

/** Each has the environment variable ANSIBLE_KEY. */
const SETTINGS = new Map<string, [key: string, convert: Convert, fallback?: string]>([
  [
    'COLLECTIONS_PATHS',
    ['defaults.collections_path', paths(':'), '~/.ansible/collections:/usr/share/ansible/collections'],
  ],
  ['DEFAULT_BECOME', ['privilege_escalation.become', toBoolean, 'false']],
  ['DEFAULT_BECOME_METHOD', ['privilege_escalation.become_method', text, 'sudo']],
  ['DEFAULT_BECOME_USER', ['privilege_escalation.become_user', text, 'root']],
  ['DEFAULT_FORKS', ['defaults.forks', count, '5']],
  ['DEFAULT_GATHERING', ['defaults.gathering', text, 'implicit']],
  ['DEFAULT_HASH_BEHAVIOUR', ['defaults.hash_behaviour', text, 'replace']],
  ['DEFAULT_HOST_LIST', ['defaults.inventory', paths(','), '/etc/ansible/hosts']],
  ['DEFAULT_PRIVATE_KEY_FILE', ['defaults.private_key_file', path]],
  ['DEFAULT_REMOTE_PORT', ['defaults.remote_port', count]],
  ['DEFAULT_REMOTE_USER', ['defaults.remote_user', text]],
  [
    'DEFAULT_ROLES_PATH',
    ['defaults.roles_path', paths(':'), '~/.ansible/roles:/usr/share/ansible/roles:/etc/ansible/roles'],
  ],
  ['DEFAULT_TIMEOUT', ['defaults.timeout', count, '10']],
  ['DEFAULT_VAULT_PASSWORD_FILE', ['defaults.vault_password_file', path]],
  ['HOST_KEY_CHECKING', ['defaults.host_key_checking', toBoolean, 'true']],
])

export const configLookups: Builtins = {
  config: (call) => {
    const { on_missing } = optionsOf(call, { on_missing: 'error' })
    const maySkip = oneOf({ error: false, warn: true, skip: true }, on_missing, '`on_missing`')
    const { file, settings } = readConfig()
    return call.args.map(asString).flatMap((name) => {
      if (name === 'CONFIG_FILE') return [file ?? null]
      const [key, convert, fallback] = SETTINGS.get(name) ?? []
      if (!key || !convert) {
        if (maySkip) return []
        throw failed(
          `\`config\` does not know \`${name}\`.`,
          `It knows CONFIG_FILE, ${[...SETTINGS.keys()].join(', ')}.`,
        )
      }
      const fromEnvironment = process.env[`ANSIBLE_${key.split('.')[1]!.toUpperCase()}`]
      const value = fromEnvironment ?? settings.get(key)?.text ?? fallback
      return [value === undefined ? null : convert(value, file && fromEnvironment === undefined ? dirname(file) : '.')]
    })
  },
}
