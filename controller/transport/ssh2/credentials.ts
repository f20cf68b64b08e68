import ssh2, { type AnyAuthMethod, type ParsedKey, type Prompt } from 'ssh2'
import { oncePerKey } from '#lib/data.ts'
import type { Ask } from '../../model/events.ts'
import { rememberSecret } from '../../secrets/index.ts'
import type { Endpoint } from '../config/endpoint.ts'
import { readIfPresent } from '../config/local-files.ts'
import { excerpt } from '../shell/shell.ts'

const DEFAULT_KEYS = ['~/.ssh/id_ed25519', '~/.ssh/id_ecdsa', '~/.ssh/id_rsa']
const PASSPHRASE_TRIES = 3

export interface Login {
  endpoint: Endpoint
  ask?: Ask
  /** False while the host key is provisional. */
  maySendSecrets: () => boolean
  /** Whether the server still takes this method. */
  accepts: (method: string) => boolean
  /** What was tried or passed over, to explain a failure. */
  notes: string[]
}

interface Identity {
  text: string
  key: ParsedKey | Error
  unlocked?: Promise<ParsedKey | undefined>
}

/** The ways to log in, best first: sshd hangs up after a few failures, and questions to the user come last. */
export async function* credentials(login: Login): AsyncGenerator<AnyAuthMethod, void> {
  const { endpoint, notes } = login
  const { user: username, target } = endpoint
  const preferred = endpoint.word('preferredauthentications')?.split(',')
  const allows = (method: string, keyword: string) =>
    endpoint.isOn(keyword, true) && (preferred?.includes(method) ?? true) && login.accepts(method)
  const allowsKeys = () => allows('publickey', 'pubkeyauthentication')

  const named = endpoint.paths('identityfile')
  const files = named.length > 0 ? named : endpoint.paths('identityfile', DEFAULT_KEYS)
  const identities = new Map(files.map((file) => [file, readIdentity(file)]))
  if (target.privateKey) identities.set('ansible_private_key', parseIdentity(target.privateKey))
  const locked = new Map<string, Identity>()
  const agentFirst = named.length === 0 && !target.privateKey

  if (agentFirst && allowsKeys()) yield* agentKeys(login, files)
  for (const [name, identity] of identities) {
    if (!allowsKeys()) break
    if (!identity) {
      if (named.length > 0) notes.push(`${name} (no such file)`)
    } else if (!(identity.key instanceof Error)) {
      if (identity.key.isPrivateKey()) yield offer(name, identity.key)
    } else if (/encrypted/i.test(identity.key.message)) locked.set(name, identity)
    else notes.push(`${name} (${identity.key.message})`)
  }
  if (!agentFirst && allowsKeys()) yield* agentKeys(login, files)
  if (target.password) yield* secrets(target.password)
  for (const [name, identity] of locked) {
    if (!allowsKeys()) break
    const key = await unlock(name, identity, login)
    if (key) yield offer(name, key)
    else notes.push(`${name} (encrypted, and no passphrase opened it)`)
  }
  if (!target.password && login.ask) yield* secrets(undefined)

  function offer(name: string, key: ParsedKey): AnyAuthMethod {
    notes.push(name)
    return { type: 'publickey', username, key }
  }

  function* secrets(password: string | undefined): Generator<AnyAuthMethod> {
    // Learns which methods the server takes, so that a password goes only where it can be used.
    yield { type: 'none', username }
    if (!login.maySendSecrets()) return
    if (password && allows('password', 'passwordauthentication')) {
      notes.push('the password')
      yield { type: 'password', username, password }
    } else if (
      allows('keyboard-interactive', 'kbdinteractiveauthentication') &&
      endpoint.isOn('challengeresponseauthentication', true)
    ) {
      notes.push('keyboard-interactive')
      yield {
        type: 'keyboard-interactive',
        username,
        prompt: (_name, _instructions, _language, prompts, finish) =>
          void answer(prompts, password, login).then(finish, () => finish([])),
      }
    }
  }
}

async function answer(prompts: Prompt[], password: string | undefined, { endpoint, ask }: Login): Promise<string[]> {
  const answers: string[] = []
  for (const { prompt, echo } of prompts) {
    const known = password && !echo && (!ask || /password/i.test(prompt)) ? password : undefined
    const reply = known ?? (await ask?.(`(${endpoint.target.name}) ${excerpt(prompt)} `, { hidden: !echo })) ?? ''
    if (!echo) rememberSecret(reply)
    answers.push(reply)
  }
  return answers
}

const parseIdentity = oncePerKey((text): Identity => ({ text, key: parseKey(text) }))

const readIdentity = oncePerKey((file) => {
  const text = readIfPresent(file)
  return text === undefined ? undefined : parseIdentity(text)
})

function parseKey(text: string, passphrase?: string): ParsedKey | Error {
  try {
    return ssh2.utils.parseKey(text.replaceAll('\r', ''), passphrase) ?? new Error('it holds no key')
  } catch (error) {
    return error as Error
  }
}

/** All hosts share one question, and one costly key derivation. */
function unlock(name: string, identity: Identity, { endpoint, ask }: Login): Promise<ParsedKey | undefined> {
  const { passphrase } = endpoint.target
  if (!passphrase && !ask) return Promise.resolve(undefined)
  return (identity.unlocked ??= (async () => {
    for (let tries = passphrase ? 1 : PASSPHRASE_TRIES; tries > 0; tries--) {
      const given = passphrase ?? (await ask?.(`Passphrase for ${name}: `, { hidden: true }))
      if (!given) break
      rememberSecret(given)
      const key = parseKey(identity.text, given)
      if (!(key instanceof Error)) return key
    }
    return undefined
  })())
}

export function agentSocket(endpoint: Endpoint): string | undefined {
  const [socket] = endpoint.paths('identityagent', ['SSH_AUTH_SOCK'])
  const variable = socket === 'SSH_AUTH_SOCK' ? socket : socket?.match(/^\$(\w+)$/)?.[1]
  return (variable ? process.env[variable] : socket) || undefined
}

/** The agent's keys, with those of the identity files first. IdentitiesOnly leaves out the others. */
async function* agentKeys({ endpoint, notes, accepts }: Login, files: string[]): AsyncGenerator<AnyAuthMethod> {
  const socket = agentSocket(endpoint)
  if (!socket) return
  const held = await listAgentKeys(socket)
  if (held instanceof Error) return void notes.push(`ssh-agent (${held.message})`)
  const wanted = files.flatMap((file) => [file, `${file}.pub`]).map(readPublicPart)
  const isWanted = (key: ParsedKey) => wanted.some((bytes) => bytes?.includes(key.getPublicSSH()))
  const others = endpoint.isOn('identitiesonly', false) ? [] : held.filter((key) => !isWanted(key))
  for (const key of [...held.filter(isWanted), ...others]) {
    if (!accepts('publickey')) return
    notes.push(`${excerpt(key.comment) || key.type} from ssh-agent`)
    const agent = new ssh2.OpenSSHAgent(socket)
    agent.getIdentities = (reply) => reply(undefined, [key])
    yield { type: 'agent', username: endpoint.user, agent }
  }
}

/** Bytes that contain the file's public key. OpenSSH's format keeps that in the clear, even in an encrypted file. */
function readPublicPart(file: string): Buffer | undefined {
  const identity = readIdentity(file)
  if (!(identity?.key instanceof Error)) return identity?.key.getPublicSSH()
  return Buffer.from(identity.text.replace(/-----.*-----/g, ''), 'base64')
}

const listAgentKeys = oncePerKey(
  (socket) =>
    new Promise<ParsedKey[] | Error>((resolve) => {
      new ssh2.OpenSSHAgent(socket).getIdentities((error, keys) => resolve(error ?? (keys as ParsedKey[])))
    }),
)
