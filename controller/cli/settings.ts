import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import { badUsage, NodemendError } from '#lib/errors.ts'
import { ConfigValues, toBoolean } from '../files/config-values.ts'
import { loadAnsibleConfig, type AnsibleConfig } from '../inventory/config.ts'
import { parseExtraVars } from '../inventory/extra-vars.ts'
import type { RunSettings, UserIO } from '../model/options.ts'
import { connectionDefaults } from './config/connections.ts'
import { warnOfUnfollowed } from './config/passed-over.ts'
import { playDefaults } from './config/plays.ts'
import type { ChangeFlags, HostFlags, TaskFlags } from './flags.ts'
import { gatherPasswords } from './passwords.ts'

const DEFAULT_FORKS = 50
const DEFAULT_INVENTORY = '/etc/ansible/hosts'

export type RunFlags = HostFlags & ChangeFlags & TaskFlags

/** With one of these a command contacts no host. */
type OfflineFlags = Partial<Record<'syntaxCheck' | 'listHosts' | 'listTasks', boolean>>

/** The flags, laid over a stored run's settings or else over ansible.cfg. */
export async function readSettings(
  flags: RunFlags & OfflineFlags,
  { ask, emit }: UserIO,
  stored?: RunSettings,
): Promise<{ settings: RunSettings; config: AnsibleConfig }> {
  // Whatever reads ansible.cfg must get that run's, from any folder.
  if (stored?.configFile) process.env.ANSIBLE_CONFIG ||= stored.configFile
  const values = new ConfigValues()
  const config = loadAnsibleConfig(values)
  if (values.source.warning) emit({ type: 'warning', message: values.source.warning })
  warnOfUnfollowed(values)
  const connection = connectionOf(flags)
  const defaults = defaultsOf(config, values, (connection ?? stored?.login.connection) === 'openssh')
  const passwords = await gatherPasswords(
    flags,
    values,
    ask,
    !(flags.syntaxCheck ?? flags.listHosts ?? flags.listTasks),
  )
  const base = stored ?? defaults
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
    flushCache: flags.flushCache,
    configFile: base.configFile,
    plays: base.plays,
    login: {
      user: flags.user ?? base.login.user,
      privateKey: flags.privateKey?.replace(/^(?!~).*/s, (path) => resolve(path)) ?? base.login.privateKey,
      connection: connection ?? base.login.connection,
      timeout: flags.timeout ?? base.login.timeout,
      // One that held a secret was not stored.
      variables: base.login.variables && { ...defaults.login.variables, ...base.login.variables },
      acceptsNewKeys: base.login.acceptsNewKeys,
      ...passwords,
    },
  }
  return { settings, config }
}

export function noInventory(): NodemendError {
  return badUsage('There is no inventory.', 'Name one with -i, or in ansible.cfg.')
}

function defaultsOf(config: AnsibleConfig, values: ConfigValues, usesOpenSsh: boolean): RunSettings {
  const { patience, ...login } = connectionDefaults(values, usesOpenSsh)
  return {
    inventory: config.inventory ?? [DEFAULT_INVENTORY].filter((path) => existsSync(path)),
    extraVars: {},
    tags: [],
    skipTags: [],
    check: false,
    diff: values.readIfUsable('diff.always', toBoolean, 'DIFF_ALWAYS') ?? false,
    forks: config.forks ?? DEFAULT_FORKS,
    become: config.become,
    configFile: values.source.file,
    plays: { ...playDefaults(values), patience },
    login: { ...login, user: config.remoteUser, privateKey: config.privateKeyFile },
  }
}

function connectionOf({ connection, transport }: HostFlags): string | undefined {
  if (transport && connection === 'local')
    throw badUsage('--transport chooses an SSH client, and a local connection uses none.', 'Leave one of them out.')
  return transport ? { ssh2: 'ssh', openssh: 'openssh' }[transport] : connection
}
