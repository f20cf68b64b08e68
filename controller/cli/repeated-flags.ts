import { parseExtraVars } from '../inventory/extra-vars.ts'
import { isSecretName, MASK } from '../secrets/index.ts'
import type { HostFlags } from './flags.ts'

/** The flags that a printed command needs in order to reach the same hosts in the same way. */
export function repeatedFlags(flags: HostFlags): string[] {
  const valued = {
    '-i': flags.inventory,
    '-e': flags.extraVars?.map(withoutSecrets),
    '-u': flags.user,
    '--private-key': flags.privateKey,
    '--become-user': flags.becomeUser,
    '-c': flags.connection,
    '--transport': flags.transport,
    '-T': flags.timeout,
    '--vault-password-file': flags.vaultPasswordFile,
  }
  const switches = { '-k': flags.askPass, '-K': flags.askBecomePass, '-J': flags.askVaultPass }
  return [
    ...Object.entries(valued).flatMap(([flag, values]) =>
      [values ?? []].flat().flatMap((each) => [flag, String(each)]),
    ),
    ...Object.entries(switches).flatMap(([flag, isOn]) => (isOn ? flag : [])),
  ]
}

/** A password may be too short for the usual masking. */
function withoutSecrets(setting: string): string {
  const names = setting.startsWith('@') ? [] : Object.keys(parseExtraVars([setting]))
  return names.some(isSecretName) ? names.map((name) => `${name}=${MASK}`).join(' ') : setting
}
