import ssh2, { type Algorithms, type AnyAuthMethod, type Client } from 'ssh2'
import { errnoOf, NodemendError } from '#lib/errors.ts'
import type { Ask } from '../../model/events.ts'
import { describeEndpoint, type Endpoint } from '../config/endpoint.ts'
import { hostKeyOf, type HostKey } from '../host-keys/known-hosts.ts'
import { passwordWithheld, type Trust } from '../host-keys/trust.ts'
import { excerpt, ignore } from '../shell/shell.ts'
import { agentSocket, credentials } from './credentials.ts'
import { dial, type Dialed } from './dial.ts'
import { Dropped } from './pacing.ts'

export interface Handshake {
  endpoint: Endpoint
  bastion?: Client
  algorithms: Algorithms
  recognize: (key: HostKey) => Trust | undefined
  ask?: Ask
}

export interface Session {
  client: Client
  trust: Trust
  close: () => void
}

const KEEPALIVE_SECONDS = 15
const CLOSE_GRACE_MS = 1000

/** One attempt to log in. It hangs up on a key that is not recognized, and gives that key. */
export function handshake({ endpoint, bastion, algorithms, recognize, ask }: Handshake): Promise<Session | HostKey> {
  const client = new ssh2.Client()
  const notes: string[] = []
  let methods: string[] | null = null
  let dialed: Dialed | undefined
  let shown: { key: HostKey; trust: Trust } | undefined
  let timer: NodeJS.Timeout | undefined
  let settled = false

  return new Promise<Session | HostKey>((resolve, reject) => {
    const logins = credentials({
      endpoint,
      notes,
      ask: ask && !endpoint.isOn('batchmode', false) ? askWithoutTimeout : undefined,
      maySendSecrets: () => !shown?.trust.provisional,
      accepts: (method) => methods?.includes(method) ?? true,
    })
    startTimer()
    client.on('error', (error) => error.level === 'agent' || fail(error))
    client.once('close', () => fail(new Error('the connection was closed')))
    client.once('ready', () => {
      settle()
      shown!.trust.proved()
      resolve({ client, trust: shown!.trust, close })
    })
    dial(endpoint, bastion).then(start).catch(fail)

    function start(opened: Dialed): void {
      dialed = opened
      if (settled) return hangUp()
      client.connect({
        sock: dialed.socket,
        username: endpoint.user,
        algorithms,
        agent: agentSocket(endpoint),
        readyTimeout: 0,
        keepaliveInterval: (endpoint.seconds('serveraliveinterval') || KEEPALIVE_SECONDS) * 1000,
        keepaliveCountMax: Number(endpoint.word('serveralivecountmax') ?? 3),
        hostVerifier: verify,
        authHandler(left, _partial, next) {
          methods = left ?? methods
          // ssh2 takes false for "no more", which its types leave out.
          logins.next().then(({ value }) => settled || next((value ?? false) as AnyAuthMethod), fail)
        },
      })
    }

    // Synchronous on purpose: ssh2 takes a promise for a yes.
    function verify(blob: Buffer): boolean {
      try {
        const key = hostKeyOf(blob)
        if (shown) return key === shown.key
        const trust = recognize(key)
        if (trust) shown = { key, trust }
        else resolve(key)
      } catch (error) {
        fail(error as Error)
      }
      return shown !== undefined
    }

    function fail(error: Error): void {
      if (settled) return
      settle()
      reject(error instanceof NodemendError ? error : explain(error))
      // ssh2 may be in the middle of parsing.
      setImmediate(hangUp)
    }

    function startTimer(): void {
      if (settled) return
      timer = setTimeout(() => fail(new Error(`no answer within ${endpoint.timeout} s`)), endpoint.timeout * 1000)
    }

    async function askWithoutTimeout(...question: Parameters<Ask>): Promise<string> {
      clearTimeout(timer)
      return ask!(...question).finally(startTimer)
    }
  })

  function settle(): void {
    settled = true
    clearTimeout(timer)
  }

  function close(): void {
    client.end()
    setTimeout(hangUp, CLOSE_GRACE_MS).unref()
  }

  function hangUp(): void {
    dialed?.socket.on('error', ignore).destroy()
  }

  function explain(error: Error & { level?: string }): NodemendError {
    const where = describeEndpoint(endpoint) + (endpoint.jump ? ` behind ${endpoint.jump.address}` : '')
    const problem = dialed?.problem?.()
    const cause = problem ? `ProxyCommand said: ${problem}` : excerpt(error.message) || String(errnoOf(error))
    if (error.level === 'client-authentication' || /authentication failures/i.test(error.message)) {
      if (shown?.trust.provisional && endpoint.target.password) return passwordWithheld(endpoint.target.name)
      const tried = notes.length > 0 ? `Tried: ${notes.join(', ')}.` : 'There was no key or password to offer.'
      const takes = methods ? ` It takes: ${excerpt(methods.join(', '))}.` : ''
      return new NodemendError('authentication', `${where} did not let ${endpoint.user} in. ${tried}${takes}`, {
        hint:
          'Set ansible_user and ansible_ssh_private_key_file, load the key into ssh-agent, or pass -k for a password. ' +
          'User certificates, FIDO keys and Kerberos need `--transport openssh`.',
      })
    }
    const hungUp = /before handshake|was closed|ECONNRESET|EPIPE/.test(error.message)
    if (!shown && hungUp && (!problem || /closed|reset/i.test(problem))) return new Dropped(endpoint, cause)
    return new NodemendError('unreachable', `Cannot connect to ${where}: ${cause}`, {
      hint: /no matching/.test(cause)
        ? 'Use `--transport openssh`, which knows more algorithms.'
        : 'Check ansible_host, ansible_port and that sshd runs. ansible_timeout allows more time.',
    })
  }
}
