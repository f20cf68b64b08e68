import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import { badUsage, NodemendError } from '#lib/errors.ts'
import { loadAnsibleConfig, type AnsibleConfig } from '../inventory/config.ts'
import { parseExtraVars } from '../inventory/extra-vars.ts'
import type { RunSettings, UserIO } from '../model/options.ts'
import type { ChangeFlags, HostFlags, TaskFlags } from './flags.ts'
import { gatherPasswords } from './passwords.ts'

const DEFAULT_FORKS = 50
const DEFAULT_INVENTORY = '/etc/ansible/hosts'

export type RunFlags = HostFlags & ChangeFlags & TaskFlags

/** The flags, laid over a stored run's settings or else over ansible.cfg. */
export async function readSettings(
  flags: RunFlags,
  { ask, emit }: UserIO,
  stored?: RunSettings,
): Promise<{ settings: RunSettings; rolesPath: string[]; config: AnsibleConfig }> {
  const config = loadAnsibleConfig()
  if (config.warning) emit({ type: 'warning', message: config.warning })
  const connection = connectionOf(flags)
  const passwords = await gatherPasswords(flags, config, ask)
  const base = stored ?? defaultsOf(config)
  const settings: RunSettings = {
    // Paths are made absolute, since `resume` may be called from another folder.
    inventory:
      flags.inventory?.map((source) => (source && existsSync(source) ? resolve(source) : source)) ?? base.inventory,
    limit: flags.limit ?? base.limit,
    extraVars: { ...base.extraVars, ...parseExtraVars(flags.extraVars ?? []) },
    tags: flags.tags ?? base.tags,
    skipTags: flags.skipTags ?? base.skipTags,
    startAtTask: flags.startAtTask ?? base.startAtTask,
    check: flags.check ?? base.check,
    diff: flags.diff ?? base.diff,
    forks: flags.forks ?? base.forks,
    become: flags.become ?? base.become,
    becomeUser: flags.becomeUser ?? base.becomeUser,
    forceHandlers: flags.forceHandlers ?? base.forceHandlers,
    login: {
      user: flags.user ?? base.login.user,
      privateKey: flags.privateKey?.replace(/^(?!~).*/s, (path) => resolve(path)) ?? base.login.privateKey,
      connection: connection ?? base.login.connection,
      timeout: flags.timeout ?? base.login.timeout,
      ...passwords,
    },
  }
  return { settings, rolesPath: config.rolesPath, config }
}

export function noInventory(): NodemendError {
  return badUsage('There is no inventory.', 'Name one with -i, or in ansible.cfg.')
}

function defaultsOf(config: AnsibleConfig): RunSettings {
  return {
    inventory: config.inventory ?? [DEFAULT_INVENTORY].filter((path) => existsSync(path)),
    extraVars: {},
    tags: [],
    skipTags: [],
    check: false,
    diff: false,
    forks: config.forks ?? DEFAULT_FORKS,
    become: config.become,
    login: { user: config.remoteUser, privateKey: config.privateKeyFile },
  }
}

function connectionOf({ connection, transport }: HostFlags): string | undefined {
  if (transport && connection === 'local')
    throw badUsage('--transport chooses an SSH client, and a local connection uses none.', 'Leave one of them out.')
  return transport ? { ssh2: 'ssh', openssh: 'openssh' }[transport] : connection
}
