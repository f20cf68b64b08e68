import { isIP } from 'node:net'
import { posix } from 'node:path'
import { sha256 } from '#lib/data.ts'
import { invalidInventory, NodemendError } from '#lib/errors.ts'
import { didYouMean } from '#lib/suggest.ts'
import type { LoginDefaults } from '../../model/options.ts'
import { rememberSecret } from '../../secrets/index.ts'
import { parseSshArguments, quoteOption, splitWords, type SshOption } from './ssh-options.ts'

/** How to reach a host, as its variables say. ssh_config is applied when connecting. */
export interface Target {
  name: string
  /** Equal for targets that can share a connection. */
  key: string
  connection: 'local' | 'ssh' | 'openssh'
  /** An address, or an alias from ssh_config. */
  host: string
  /** In OpenSSH's terms and order: the first value of a keyword wins. */
  options: SshOption[]
  sshProgram?: string
  password?: string
  /** The text of a key, as opposed to a file. */
  privateKey?: string
  passphrase?: string
  becomePassword?: string
  /** sudo and its flags. */
  sudo: string[]
  /** A `become_method` other than sudo, which serves only where the login user is already the wanted one. */
  otherMethod?: string
  /** A POSIX shell on the host. */
  shell: string
  /** Seconds. */
  timeout: number
  root?: string
  stateFolder?: string
  runtime?: string
  pinScope: string
  previousAddresses: string[]
  /** Where the host may be while its address is being changed. */
  otherAddresses?: string[]
  /** A key that known_hosts has under another address may be accepted provisionally. */
  moved: boolean
}

const DEFAULT_TIMEOUT = 15
const ACCEPT_NEW: SshOption = ['stricthostkeychecking', 'accept-new']

const CONNECTIONS = new Map<string, Target['connection']>([
  ['ssh', 'ssh'],
  ['ssh2', 'ssh'],
  ['smart', 'ssh'],
  ['paramiko', 'ssh'],
  ['paramiko_ssh', 'ssh'],
  ['openssh', 'openssh'],
  ['local', 'local'],
])

type Variables = ReturnType<typeof readerOf>

export function resolveTarget(name: string, get: (variable: string) => unknown, defaults: LoginDefaults): Target {
  const variables = readerOf(name, get, defaults.variables)
  const { text, secret } = variables
  const sshProgram = text(['ansible_ssh_executable'])
  const connection = text(['ansible_connection'], connectionOf) ?? connectionOf(defaults.connection ?? 'ssh')
  const transport = sshProgram && connection === 'ssh' ? 'openssh' : connection
  const options = transport === 'local' ? [] : sshOptionsOf(variables, defaults, transport === 'openssh')
  const timeout = text(['ansible_ssh_timeout', 'ansible_timeout'], secondsOf) ?? defaults.timeout
  if (timeout) options.unshift(['connecttimeout', String(timeout)])
  text(['ansible_shell_type'], (type) => matching(type, /^(?!powershell$|cmd$)/, 'a Unix shell'))
  const otherMethod = text(['ansible_become_method'], (method) =>
    isSudo(method) ? undefined : matching(method, /^[\w.]+$/, 'a method'),
  )

  const shared = {
    connection: transport,
    host: transport === 'local' ? 'localhost' : (text(['ansible_ssh_host', 'ansible_host'], hostOf) ?? hostOf(name)),
    options,
    sshProgram,
    password: secret(['ansible_ssh_password', 'ansible_ssh_pass', 'ansible_password'], defaults.password),
    privateKey: secret(['ansible_ssh_private_key', 'ansible_private_key']),
    passphrase: secret(['ansible_ssh_private_key_passphrase', 'ansible_private_key_passphrase']),
    becomePassword: secret(
      ['ansible_sudo_password', 'ansible_sudo_pass', 'ansible_become_pass', 'ansible_become_password'],
      defaults.becomePassword,
    ),
    sudo: otherMethod ? [] : sudoOf(variables),
    otherMethod,
    shell: text(['ansible_shell_executable']) ?? '/bin/sh',
    root: text(['nodemend_root'], folderOf),
    stateFolder: text(['nodemend_dir'], folderOf),
    runtime: text(['nodemend_runtime']),
  }
  return {
    ...shared,
    name,
    key: sha256(JSON.stringify(shared)),
    timeout: timeout || DEFAULT_TIMEOUT,
    pinScope: defaults.pinScope,
    previousAddresses: variables.list('previous_ip', addressOf),
    otherAddresses: variables.list('nodemend_other_addresses', (each) => each.trim()).filter(isIP),
    moved: text(['nodemend_moved_hosts'], booleanOf) ?? false,
  }
}

/** Ansible's order: ssh_args, the single variables, then the common and the extra arguments. */
function sshOptionsOf({ text }: Variables, defaults: LoginDefaults, anyOption: boolean): SshOption[] {
  const argumentsIn = (variable: string) => text([variable], (line) => parseSshArguments(line, anyOption), true) ?? []
  const checking = text(['ansible_ssh_host_key_checking', 'ansible_host_key_checking'], booleanOf)
  const single = {
    stricthostkeychecking: checking === false ? 'no' : undefined,
    port: text(['ansible_ssh_port', 'ansible_port'], portOf),
    user: text(['ansible_ssh_user', 'ansible_user'], userOf) ?? (defaults.user && userOf(defaults.user)),
    identityfile: text(['ansible_ssh_private_key_file', 'ansible_private_key_file']) ?? defaults.privateKey,
    pkcs11provider: text(['ansible_ssh_pkcs11_provider']),
    connectionattempts: text(['ansible_ssh_retries'], (count) => String(+matching(count, /^\d+$/, 'a count') + 1)),
  }
  return [
    ...argumentsIn('ansible_ssh_args'),
    ...Object.entries(single).flatMap(([keyword, value]): SshOption[] =>
      value ? [[keyword, quoteOption(value)]] : [],
    ),
    ...argumentsIn('ansible_ssh_common_args'),
    ...argumentsIn('ansible_ssh_extra_args'),
    ...(defaults.acceptsNewKeys && checking === undefined ? [ACCEPT_NEW] : []),
  ]
}

export function isSudo(method: string): boolean {
  return /^(?:ansible\.(?:builtin|legacy)\.)?sudo$/.test(method)
}

function sudoOf({ text }: Variables): string[] {
  const program = text(['ansible_sudo_exe', 'ansible_become_exe'], sudoProgramOf)
  return [program ?? 'sudo', ...(text(['ansible_sudo_flags', 'ansible_become_flags'], sudoFlagsOf) ?? [])]
}

export function sudoProgramOf(path: string): string {
  return matching(path, /^\S+$/, 'one program')
}

export function sudoFlagsOf(line: string): string[] {
  return splitWords(line)
    .filter((flag) => !/^-[HSn]+$/.test(flag))
    .map((flag) => matching(flag, /^(?!-[HSnE]*[isb]|--(login|shell|background)$)/, 'a flag that starts no shell'))
}

/** Reads the first of several spellings that has a value, or else a default. Errors name the host and the variable. */
function readerOf(host: string, get: (variable: string) => unknown, defaults: Record<string, string> = {}) {
  function first<T>(names: string[], convert: (value: unknown) => T): T | undefined {
    for (const [index, name] of names.entries()) {
      // A default has the last of the spellings.
      const value = get(name) ?? (index === names.length - 1 ? defaults[name] : undefined)
      if (value === undefined || value === null || value === '') continue
      try {
        return convert(value)
      } catch (error) {
        if (!(error instanceof NodemendError)) throw error
        throw invalidInventory(`${name} of ${host}: ${error.message}`, error.hint)
      }
    }
    return undefined
  }
  return {
    text: <T = string>(names: string[], convert = (value: string) => value as T, multiline = false) =>
      first(names, (value) => convert(multiline ? scalarOf(value) : oneLine(scalarOf(value)))),
    list: (name: string, convert: (value: string) => string) =>
      first([name], (value) => [value].flat().flatMap((item) => scalarOf(item).split(',').map(convert))) ?? [],
    secret(names: string[], fallback?: string) {
      const value = first(names, scalarOf) ?? fallback
      rememberSecret(value)
      return value
    },
  }
}

function scalarOf(value: unknown): string {
  if (typeof value?.valueOf() !== 'object') return String(value)
  throw invalidInventory('it is a list or a mapping, where text is needed.', 'Quote the value.')
}

function connectionOf(name: string): Target['connection'] {
  const connection = CONNECTIONS.get(name.replace(/^ansible\.(builtin|legacy)\./, ''))
  if (connection) return connection
  const known = ['ssh', 'openssh', 'local']
  throw invalidInventory(`the connection \`${name}\` is none of ${known.join(', ')}.`, didYouMean(name, known))
}

/** Hosts and users end up in ProxyCommand's shell and in ssh's arguments. */
function hostOf(host: string): string {
  return matching(host.replace(/^\[(.*)\]$/, '$1'), /^[\p{L}\d_:][\p{L}\w.:%+-]*$/u, 'a host name or address')
}

function userOf(user: string): string {
  return matching(user, /^[\p{L}\w][\p{L}\w.@\\+-]*$/u, 'a user name')
}

function portOf(port: string): string {
  if (/^\d+$/.test(port) && +port >= 1 && +port <= 65535) return port
  throw expected(port, 'a port from 1 to 65535')
}

function secondsOf(seconds: string): number {
  if (+seconds > 0 && +seconds <= 86_400) return +seconds
  throw expected(seconds, 'a number of seconds')
}

function addressOf(address: string): string {
  if (isIP(address.trim())) return address.trim()
  throw expected(address, 'an IP address')
}

function folderOf(path: string): string {
  return matching(posix.normalize(path), /^\/./, 'an absolute path below /').replace(/\/$/, '')
}

function booleanOf(word: string): boolean {
  return /^(true|yes|on|1)$/i.test(matching(word, /^(true|yes|on|1|false|no|off|0)$/i, 'true or false'))
}

function oneLine(value: string): string {
  return matching(value, /^\P{Cc}*$/u, 'one line of text')
}

function matching(value: string, pattern: RegExp, what: string): string {
  if (pattern.test(value)) return value
  throw expected(value, what)
}

function expected(value: string, what: string): NodemendError {
  return invalidInventory(`${JSON.stringify(value)} is not ${what}.`, 'Correct it where it is set.')
}
