import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { NodemendError } from '#lib/errors.ts'
import { expandHome } from '../files/disk.ts'
import { describeEndpoint, type Endpoint } from './config/endpoint.ts'
import { readIfPresent } from './config/local-files.ts'
import { optionWords, quoteOption } from './config/ssh-options.ts'
import { typeOf, type HostKey } from './host-keys/known-hosts.ts'
import { loadHostKeys, passwordWithheld, type ConnectHooks, type Trust } from './host-keys/trust.ts'
import { processShell } from './shell/local.ts'
import { excerpt, ignore, type Shell } from './shell/shell.ts'
import { Dropped, paced } from './ssh2/pacing.ts'

/** The agent needs a plain pipe, whatever ssh_config says for people. */
const PLAIN = [
  'RequestTTY=no',
  'RemoteCommand=none',
  'PermitLocalCommand=no',
  'ClearAllForwardings=yes',
  'ForwardX11=no',
  'UpdateHostKeys=no',
  'CheckHostIP=no',
  'NoHostAuthenticationForLocalhost=no',
  'FingerprintHash=sha256',
]

/** Answers the host's own prompt, and never that of a bastion on the way. */
const ASKPASS = `#!/bin/sh
case $1 in
  "$NODEMEND_LOGIN's password"* | "($NODEMEND_LOGIN) "*assword*) printf '%s\\n' "$NODEMEND_PASSWORD" ;;
  "Enter passphrase"*) printf '%s\\n' "$NODEMEND_PASSPHRASE" ;;
  *) exit 1 ;;
esac
`

const SSH_FAILED = 255

/** A master connection of the system's ssh, with one client process for each command. */
export async function connectOpenSsh(endpoint: Endpoint, hooks: ConnectHooks): Promise<Shell> {
  const { target } = endpoint
  if (target.privateKey) {
    throw new NodemendError('invalid-inventory', `OpenSSH cannot use ansible_private_key of ${target.name}.`, {
      hint: 'Use ansible_ssh_private_key_file, or ssh-agent.',
    })
  }
  const keys = loadHostKeys(endpoint, hooks)
  const folder = mkdtempSync(join(tmpdir(), 'nodemend-'))
  const vouched = join(folder, 'known_hosts')
  const control = `ControlPath=${quoteOption(join(folder, 'socket'))}`
  const strict = [
    'StrictHostKeyChecking=yes',
    `UserKnownHostsFile=${[...keys.userFiles, vouched].map(quoteOption).join(' ')}`,
    control,
  ]
  let trust: Trust | undefined
  try {
    trust = await logIn()
    trust?.proved()
  } catch (error) {
    close()
    throw error
  }
  // Should the master be gone, ProxyCommand keeps a client from connecting on its own.
  const client = sshCommand(endpoint, [...strict, 'ControlMaster=no', 'ProxyCommand=false', 'LogLevel=ERROR'])
  const shell = processShell((command) => [...client, command], SSH_FAILED)
  return {
    open: shell.open,
    trust,
    close() {
      shell.close()
      close()
    },
  }

  /** ssh verifies strictly. A key that it refuses is fetched without logging in, and checked as for ssh2. */
  async function logIn(): Promise<Trust | undefined> {
    const log = await startMaster(keys.pinned, true)
    if (log !== undefined) {
      // The keys of bastions come first in the log.
      const shown = [...log.matchAll(/^debug1: Server host (?:key|certificate): \S+ ([^\s,]+)/gm)].at(-1)?.[1]
      const key = shown && keys.withFingerprint(shown)
      return key ? keys.recognize(key) : undefined
    }
    const key = await fetchKey()
    const trust = keys.recognize(key) ?? (await keys.admit(key))
    if ((await startMaster(key, !trust.provisional)) === undefined) throw keyRefused()
    return trust
  }

  /** Gives ssh's log, or nothing if it refused the host key. */
  function startMaster(key: HostKey | undefined, verified: boolean): Promise<string | undefined> {
    writeFileSync(vouched, key ? `* ${key}\n` : '')
    const secrets = verified && (target.password ?? target.passphrase) !== undefined
    const options = [...strict, 'ControlMaster=yes', 'ControlPersist=10m', 'NumberOfPasswordPrompts=1']
    if (!verified) options.push('PreferredAuthentications=publickey', 'ForwardAgent=no')
    if (!secrets && !hooks.ask) options.push('BatchMode=yes')
    return paced(endpoint, async () => {
      const { status, log } = await run(options, secrets ? askpassVariables() : {})
      if (status === 0) return log
      if (/Server host (key|certificate)[^]*Host key verification failed/.test(log)) return undefined
      throw !verified && target.password ? passwordWithheld(target.name) : explain(endpoint, status, log)
    })
  }

  function fetchKey(): Promise<HostKey> {
    const file = join(folder, 'offered')
    const options = [`UserKnownHostsFile=${quoteOption(file)}`, 'GlobalKnownHostsFile=/dev/null', 'ControlPath=none']
    options.push('StrictHostKeyChecking=accept-new', 'PreferredAuthentications=none', 'ForwardAgent=no')
    const types = [...new Set([keys.pinned ?? [], keys.candidates()].flat().map(typeOf))]
    const first = types.filter((type) => /^(ssh-ed25519|ecdsa-sha2-nistp\d+|ssh-rsa)$/.test(type))
    if (first.length > 0) options.push(`HostKeyAlgorithms=^${first.join(',').replace('ssh-rsa', 'rsa-sha2-512')}`)
    return paced(endpoint, async () => {
      const { status, log } = await run(options, {})
      const key = /^\S+ (\S+ \S+)/.exec(readIfPresent(file) ?? '')?.[1]
      if (key) return key
      throw explain(endpoint, status, log)
    })
  }

  async function run(options: string[], variables: Record<string, string>) {
    const file = join(folder, 'log')
    // It keeps the terminal for a PIN or a passphrase, but has to outlive a first Ctrl-C.
    const argv = ['-c', `trap '' INT; exec "$@" 2>"$0"`, file, ...sshCommand(endpoint, options, ['-v', '-f', '-N'])]
    const timeout = hooks.ask ? undefined : Math.ceil(endpoint.timeout) * 4000
    const child = spawn('/bin/sh', argv, { stdio: 'ignore', env: { ...process.env, ...variables }, timeout })
    const [status] = (await once(child, 'exit')) as [number | null]
    return { status, log: readIfPresent(file) ?? '' }
  }

  function askpassVariables(): Record<string, string> {
    const program = join(folder, 'askpass')
    writeFileSync(program, ASKPASS, { mode: 0o700 })
    return {
      SSH_ASKPASS: program,
      SSH_ASKPASS_REQUIRE: 'force',
      NODEMEND_LOGIN: `${endpoint.user}@${endpoint.word('hostkeyalias') ?? endpoint.address.toLowerCase()}`,
      NODEMEND_PASSWORD: target.password ?? '',
      NODEMEND_PASSPHRASE: target.passphrase ?? '',
    }
  }

  function keyRefused(): NodemendError {
    const said = lastErrorIn(readIfPresent(join(folder, 'log')) ?? '')
    return new NodemendError('host-key', `ssh refused the host key of ${target.name}: ${said}`, {
      hint: 'Connect with ssh itself to see why.',
    })
  }

  /** In a process that finishes even if the controller exits first. */
  function close(): void {
    const argv = ['-c', '"$@"; rm -rf "$0"', folder, ...sshCommand(endpoint, [control], ['-O', 'exit'])]
    spawn('/bin/sh', argv, { stdio: 'ignore', detached: true }).on('error', ignore).unref()
  }
}

/** The first value of an option wins, so ours go before the user's and the defaults after them. */
function sshCommand({ target, timeout }: Endpoint, options: string[], flags: string[] = []): string[] {
  const own = target.options
    .filter(([keyword]) => keyword !== 'connecttimeout')
    .flatMap(([keyword, value]) =>
      keyword === 'configfile' ? ['-F', expandHome(optionWords(value)[0]!)] : ['-o', `${keyword}=${value}`],
    )
  const ours = [...options, ...PLAIN, `ConnectTimeout=${Math.ceil(timeout)}`].flatMap((option) => ['-o', option])
  return [target.sshProgram ?? 'ssh', ...flags, ...ours, ...own, '-o', 'ServerAliveInterval=15', '--', target.host]
}

function explain(endpoint: Endpoint, status: number | null, log: string): NodemendError {
  const said = lastErrorIn(log) || 'no answer in time'
  if (status === 127) {
    return new NodemendError('unreachable', `This host needs OpenSSH's client: ${said}`, {
      hint: 'Install it, or set ansible_ssh_executable.',
    })
  }
  if (/Host key verification failed/.test(log)) {
    return new NodemendError('host-key', `ssh refused a host key on the way to ${endpoint.address}: ${said}`, {
      hint: 'Connect to the bastion once with ssh itself.',
    })
  }
  if (/Permission denied \(|authentication failures/.test(log)) {
    return new NodemendError('authentication', `${describeEndpoint(endpoint)} refused the login: ${said}`, {
      hint: 'Set ansible_user and ansible_ssh_private_key_file, load the key into ssh-agent, or pass -k for a password.',
    })
  }
  if (/(kex|ssh)_exchange_identification/.test(log) && !/open failed/.test(log)) return new Dropped(endpoint, said)
  return new NodemendError('unreachable', `Cannot connect to ${describeEndpoint(endpoint)}: ${said}`, {
    hint: 'Check ansible_host, ansible_port and the ssh options. ansible_timeout allows more time.',
  })
}

function lastErrorIn(log: string): string {
  return excerpt(log.replace(/^(debug\d:|OpenSSH_).*$/gm, ''))
}
