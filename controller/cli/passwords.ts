import { readFileSync } from 'node:fs'
import { badUsage } from '#lib/errors.ts'
import type { Setting } from '../files/ansible-cfg.ts'
import { ifUsable, toBoolean, toList, toPath, toWord, type ConfigValues } from '../files/config-values.ts'
import { addVaultPassword, readPasswordFile, readVaultPasswordFile } from '../files/vault.ts'
import type { Ask } from '../model/events.ts'
import { rememberSecret } from '../secrets/index.ts'
import type { HostFlags } from './flags.ts'

let pipedLines: string[] | undefined

/** Asks in Ansible's order. Vault passwords go to the vault, and the others are given back. */
export async function gatherPasswords(flags: HostFlags, values: ConfigValues, ask: Ask | undefined, logsIn: boolean) {
  // What ansible.cfg asks for may not be needed, so it can be left empty, and is not asked for without a terminal.
  const offer = async (key: string, question: string) =>
    (values.readIfUsable(key, toBoolean) && (await ask?.(question, { hidden: true }))) || undefined
  const configured = async (key: string, file: string, what: string) =>
    logsIn ? (values.readIfUsable(file, passwordIn) ?? offer(key, `${what}:`)) : undefined

  const password = flags.askPass
    ? await askSecret('SSH password', ask)
    : await configured('ask_pass', 'connection_password_file', 'SSH password')
  const becomePassword = flags.askBecomePass
    ? await askSecret('sudo password', ask, password)
    : (values.read('sudo_become_plugin.password', toWord, 'SUDO_PASS BECOME_PASS') ??
      (await configured('privilege_escalation.become_ask_pass', 'become_password_file', 'sudo password')))
  rememberSecret([password, becomePassword])

  const typed = flags.askVaultPass
    ? await askSecret('Vault password', ask)
    : await offer('ask_vault_pass', 'Vault password:')
  if (typed) addVaultPassword(typed)
  for (const file of flags.vaultPasswordFile ?? [values.read('vault_password_file', toPath) ?? []].flat())
    readVaultPasswordFile(file)
  const identities = values.read('vault_identity_list', (setting) =>
    toList(setting).map((text) => ({ ...setting, text })),
  )
  for (const identity of identities ?? []) await addVaultIdentity(identity, ask)
  return { password, becomePassword }
}

/** `LABEL@SOURCE` or `SOURCE`, which is a file, a program or `prompt`. */
async function addVaultIdentity(setting: Setting, ask: Ask | undefined): Promise<void> {
  const [, label = 'default', source = ''] = /^(?:([^@]*)@)?(.*)$/s.exec(setting.text)!
  if (/^prompt(?:_ask_vault_pass)?$/.test(source)) {
    const typed = await ask?.(`Vault password (${label}):`, { hidden: true })
    return typed ? addVaultPassword(typed) : undefined
  }
  const args = /-client(?:\.\w+)?$/.test(source) ? ['--vault-id', label] : []
  ifUsable(setting, () => addVaultPassword(readPasswordFile(toPath({ ...setting, text: source }), args)))
}

function passwordIn(setting: Setting): string | undefined {
  return readPasswordFile(toPath(setting)) || undefined
}

/** Without a terminal, each password is a line of stdin. */
async function askSecret(what: string, ask: Ask | undefined, fallback?: string): Promise<string> {
  const question = `${what}${fallback ? ' (Enter for the SSH password)' : ''}:`
  const typed = ask ? await ask(question, { hidden: true }) : nextPipedLine()
  const secret = typed || fallback
  if (!secret) throw badUsage(`No ${what} was given.`, 'Type it on a terminal, or pipe it to stdin.')
  return secret
}

function nextPipedLine(): string | undefined {
  pipedLines ??= process.stdin.isTTY ? [] : readFileSync(0, 'utf8').split(/\r?\n/)
  return pipedLines.shift()
}
