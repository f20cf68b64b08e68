import { resolve } from 'node:path'
import { expandHome } from '../files/disk.ts'
import { loadAnsibleConfig } from '../inventory/config.ts'
import { parseExtraVars } from '../inventory/extra-vars.ts'
import type { RunSettings } from '../model/options.ts'
import { isSecretName, MASK } from '../secrets/index.ts'
import type { HostFlags } from './flags.ts'

/**
 * The flags that a printed command needs in order to reach the same hosts in the same way, from any folder. So they have
 * whole paths, and say what this folder's ansible.cfg has said.
 */
export function repeatedFlags(flags: HostFlags, { inventory, login }: RunSettings): string[] {
  const valued = {
    '-i': inventory,
    '-e': flags.extraVars?.map((each) =>
      each.startsWith('@') ? `@${wholePath(each.slice(1))}` : withoutSecrets(each),
    ),
    '-u': login.user,
    '--private-key': login.privateKey,
    '--become-user': flags.becomeUser,
    '-c': flags.connection,
    '--transport': flags.transport,
    '-T': flags.timeout,
    '--vault-password-file': flags.vaultPasswordFile?.map(wholePath) ?? loadAnsibleConfig().vaultPasswordFile,
  }
  const switches = { '-k': flags.askPass, '-K': flags.askBecomePass, '-J': flags.askVaultPass }
  return [
    ...Object.entries(valued).flatMap(([flag, values]) =>
      [values ?? []].flat().flatMap((each) => [flag, String(each)]),
    ),
    ...Object.entries(switches).flatMap(([flag, isOn]) => (isOn ? flag : [])),
  ]
}

function wholePath(path: string): string {
  return resolve(expandHome(path))
}

/** A password may be too short for the usual masking. */
function withoutSecrets(setting: string): string {
  const names = Object.keys(parseExtraVars([setting]))
  return names.some(isSecretName) ? names.map((name) => `${name}=${MASK}`).join(' ') : setting
}
