// What ansible.cfg says of the files to load, and of the flags that a command has by default.
import { invalidInventory } from '#lib/errors.ts'
import { expandPath, type Setting } from '../files/ansible-cfg.ts'
import { ConfigValues, toBoolean, toCount, toPath, toPaths, toWord } from '../files/config-values.ts'

const DEFAULT_ROLES_PATH = ['~/.ansible/roles', '/usr/share/ansible/roles', '/etc/ansible/roles']

export interface AnsibleConfig {
  inventory?: string[]
  remoteUser?: string
  privateKeyFile?: string
  forks?: number
  rolesPath: string[]
  library?: string[]
  moduleUtils?: string[]
  collectionsPath?: string[]
  privateRoleVars?: boolean
  errorOnMissingHandler?: boolean
  become?: boolean
  vaultPasswordFile?: string
}

/** Paths come back absolute. */
export function loadAnsibleConfig(values = new ConfigValues()): AnsibleConfig {
  values.read('hash_behaviour', refuseMerging)
  return {
    inventory: values.read('inventory', toPaths(',')),
    remoteUser: values.read('remote_user', toWord),
    privateKeyFile: values.read('private_key_file', toPath),
    forks: values.read('forks', toCount(1)),
    rolesPath: values.read('roles_path', toPaths(':')) ?? DEFAULT_ROLES_PATH.map(expandPath),
    library: values.read('library', toPaths(':')),
    moduleUtils: values.read('module_utils', toPaths(':')),
    collectionsPath: values.read('collections_path collections_paths', toPaths(':')),
    privateRoleVars: values.readIfUsable('private_role_vars', toBoolean),
    errorOnMissingHandler: values.readIfUsable('error_on_missing_handler', toBoolean),
    become: values.read('privilege_escalation.become', toBoolean),
    vaultPasswordFile: values.read('vault_password_file', toPath),
  }
}

/** Passing over this setting would give hosts other values than Ansible gives them. */
function refuseMerging(setting: Setting): void {
  const { name, place } = setting
  if (toWord(setting) === 'replace') return
  throw invalidInventory(`${name} can only be \`replace\`.`, 'Merge mappings with the `combine` filter.', place)
}
