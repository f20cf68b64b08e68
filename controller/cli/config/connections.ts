// What ansible.cfg says of connections, as the host variables that say the same.
import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import { shellQuote } from '#lib/data.ts'
import { invalidInventory } from '#lib/errors.ts'
import type { Setting } from '../../files/ansible-cfg.ts'
import { ifUsable, toBoolean, toCount, toWord, type ConfigValues } from '../../files/config-values.ts'
import { expandHome } from '../../files/disk.ts'
import { USER_KNOWN_HOSTS } from '../../transport/host-keys/trust.ts'
import { optionWords, parseSshArguments, quoteOption, type SshOption } from '../../transport/config/ssh-options.ts'
import { isSudo, sudoFlagsOf, sudoProgramOf } from '../../transport/config/target.ts'

/** These say how long to wait for a host that does not answer. */
const PATIENCE = ['connecttimeout', 'connectionattempts']

type Variables = Record<string, string>

/** `patience` is apart from the rest, since doctor and the repairs must soon get on without a host that is down. */
export function connectionDefaults(values: ConfigValues, usesOpenSsh: boolean) {
  const program = values.read('ssh_connection.ssh_executable', toWord)
  const sshProgram = program === 'ssh' ? undefined : program
  const optionsOf = (key: string) =>
    values.readIfUsable(`ssh_connection.${key}`, (setting) => sshOptionsOf(setting, usesOpenSsh || !!sshProgram)) ?? []
  const [first = [], common = [], extra = []] = ['ssh_args', 'ssh_common_args', 'ssh_extra_args'].map(optionsOf)
  const waits = new Map([...first, ...common, ...extra].filter(([keyword]) => PATIENCE.includes(keyword)).reverse())
  const attempts = Number(waits.get('connectionattempts') ?? 1)
  const retries = values.readIfUsable('ssh_connection.retries connection.retries', toCount(0), 'SSH_RETRIES') ?? 0
  const timeout = values.readIfUsable('ssh_connection.timeout timeout', toCount(1, 86_400), 'SSH_TIMEOUT TIMEOUT')
  const checking = 'ssh_connection.host_key_checking host_key_checking'
  const usesSudo = values.read('privilege_escalation.become_method', (setting) => isSudo(toWord(setting)))
  const ofSudo = (key: string, own: string, check: (text: string) => unknown) => {
    const checked = (setting: Setting) => (check(toWord(setting)) ? toWord(setting) : undefined)
    const keys = `sudo_become_plugin.${own} privilege_escalation.become_${key}`
    return usesSudo === false
      ? undefined
      : values.readIfUsable(keys, checked, `SUDO_${key} BECOME_${key}`.toUpperCase())
  }
  return {
    acceptsNewKeys: values.readIfUsable(checking, toBoolean, 'SSH_HOST_KEY_CHECKING HOST_KEY_CHECKING') === false,
    variables: thoseSet({
      ansible_port: values.readIfUsable('remote_port', toCount(1, 65_535)),
      ansible_ssh_executable: sshProgram,
      ansible_ssh_args: asArguments(first),
      ansible_ssh_common_args: asArguments(common),
      ansible_ssh_extra_args: asArguments(extra),
      ansible_ssh_pkcs11_provider: values.read('ssh_connection.pkcs11_provider', toWord),
      ansible_become_exe: ofSudo('exe', 'executable', sudoProgramOf),
      ansible_become_flags: ofSudo('flags', 'flags', sudoFlagsOf),
    }),
    patience: thoseSet({
      ansible_timeout: Number(waits.get('connecttimeout')) || timeout,
      ansible_ssh_retries: Math.max(retries, attempts - 1),
    }),
  }
}

function sshOptionsOf(setting: Setting, anyOption: boolean): SshOption[] {
  const part = { ...setting, name: `${setting.name}, in part,` }
  const options = parseSshArguments(toWord(setting), anyOption, (read) => ifUsable(part, read))
  return options.flatMap((option) => ifUsable(part, () => [adapted(option)]) ?? [])
}

/** Host keys are verified whatever the file says, and a resume may start in another folder. */
function adapted([keyword, value]: SshOption): SshOption {
  const [word = ''] = optionWords(value)
  if (keyword === 'stricthostkeychecking' && /^(?:no|off|false)$/i.test(word)) return [keyword, 'accept-new']
  // Only the first file is written to.
  if (keyword === 'userknownhostsfile' && word === '/dev/null') return [keyword, [word, ...USER_KNOWN_HOSTS].join(' ')]
  if (keyword !== 'configfile' || word === 'none') return [keyword, value]
  if (existsSync(expandHome(word))) return [keyword, quoteOption(resolve(expandHome(word)))]
  throw invalidInventory(`${word} does not exist.`, 'Correct the path after -F.')
}

function asArguments(options: SshOption[]): string {
  const words = options
    .filter(([keyword]) => !PATIENCE.includes(keyword))
    .flatMap(([keyword, value]) =>
      keyword === 'configfile' ? ['-F', ...optionWords(value)] : ['-o', `${keyword}=${value}`],
    )
  return words.map(shellQuote).join(' ')
}

function thoseSet(values: Record<string, string | number | undefined>): Variables {
  return Object.fromEntries(Object.entries(values).flatMap(([name, value]) => (value ? [[name, String(value)]] : [])))
}
