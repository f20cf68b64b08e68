import { readFileSync } from 'node:fs'
import { badUsage } from '#lib/errors.ts'
import { addVaultPassword, readVaultPasswordFile } from '../files/vault.ts'
import type { AnsibleConfig } from '../inventory/config.ts'
import type { Ask } from '../model/events.ts'
import { rememberSecret } from '../secrets/index.ts'
import type { HostFlags } from './flags.ts'

let pipedLines: string[] | undefined

/** Asks in Ansible's order. Vault passwords go to the vault, and the others are given back. */
export async function gatherPasswords(flags: HostFlags, config: AnsibleConfig, ask: Ask | undefined) {
  const password = flags.askPass ? await askSecret('SSH password', ask) : undefined
  const becomePassword = flags.askBecomePass ? await askSecret('sudo password', ask, password) : undefined
  if (flags.askVaultPass) addVaultPassword(await askSecret('Vault password', ask))
  for (const file of flags.vaultPasswordFile ?? [config.vaultPasswordFile ?? []].flat()) readVaultPasswordFile(file)
  return { password, becomePassword }
}

/** Without a terminal, each password is a line of stdin. */
async function askSecret(what: string, ask: Ask | undefined, fallback?: string): Promise<string> {
  const question = `${what}${fallback ? ' (Enter for the SSH password)' : ''}:`
  const typed = ask ? await ask(question, { hidden: true }) : nextPipedLine()
  const secret = typed || fallback
  if (!secret) throw badUsage(`No ${what} was given.`, 'Type it on a terminal, or pipe it to stdin.')
  rememberSecret(secret)
  return secret
}

function nextPipedLine(): string | undefined {
  pipedLines ??= process.stdin.isTTY ? [] : readFileSync(0, 'utf8').split(/\r?\n/)
  return pipedLines.shift()
}
