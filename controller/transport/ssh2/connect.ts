import { constants } from 'node:os'
import type { Client, ClientChannel } from 'ssh2'
import { messageOf, NodemendError } from '#lib/errors.ts'
import type { Endpoint } from '../config/endpoint.ts'
import { typeOf, type HostKey } from '../host-keys/known-hosts.ts'
import { loadHostKeys, type ConnectHooks, type Trust } from '../host-keys/trust.ts'
import { excerpt, ignore, outputOf, type Channel, type Shell } from '../shell/shell.ts'
import { algorithmsFor } from './algorithms.ts'
import { handshake, type Session } from './handshake.ts'
import { paced } from './pacing.ts'

/** Its message names what ssh2 cannot do. */
export class NeedsOpenSsh extends Error {}

const bastions = new Map<string, { session: Promise<Session>; users: number }>()

export async function connectSsh2(endpoint: Endpoint, hooks: ConnectHooks): Promise<Shell> {
  if (endpoint.needsOpenSsh) throw new NeedsOpenSsh(endpoint.needsOpenSsh)
  const { client, trust, close } = await openSession(endpoint, hooks)
  async function open(command: string): Promise<Channel> {
    const forward = endpoint.isOn('forwardagent', false) && !trust.provisional
    try {
      // A server may refuse the agent, which OpenSSH also passes over.
      return await (forward ? exec(client, command, true).catch(() => exec(client, command)) : exec(client, command))
    } catch (error) {
      throw new NodemendError('unreachable', `No command could be started: ${excerpt(messageOf(error))}`, {
        hint: 'Check the connection, and sshd’s MaxSessions.',
      })
    }
  }
  return { open, trust, close, isDirect: !endpoint.jump && !endpoint.proxyCommand }
}

async function openSession(endpoint: Endpoint, hooks: ConnectHooks): Promise<Session> {
  const bastion = endpoint.jump && shareBastion(endpoint.jump, hooks)
  try {
    const session = await logIn(endpoint, (await bastion?.session)?.client, hooks)
    session.client.once('close', () => bastion?.release())
    return session
  } catch (error) {
    bastion?.release()
    throw error
  }
}

/** One connection serves all the hosts behind a bastion, and ends with the last of them. */
function shareBastion(endpoint: Endpoint, hooks: ConnectHooks) {
  const { key } = endpoint.target
  const shared = bastions.get(key) ?? { session: openSession(endpoint, hooks), users: 0 }
  const forget = () => bastions.get(key) === shared && bastions.delete(key)
  if (shared.users++ === 0) {
    bastions.set(key, shared)
    shared.session.then(({ client }) => client.once('close', forget), forget)
  }
  function release(): void {
    if (--shared.users > 0) return
    forget()
    shared.session.then(({ close }) => close(), ignore)
  }
  return { session: shared.session, release }
}

/** A server shows one of its keys. If that is unknown, its keys of other types are tried before it is refused. */
async function logIn(endpoint: Endpoint, bastion: Client | undefined, hooks: ConnectHooks): Promise<Session> {
  const keys = loadHostKeys(endpoint, hooks)
  const unknownKeys: HostKey[] = []
  let wantedTypes = keys.pinned ? [typeOf(keys.pinned)] : []
  let admitted: { key: HostKey; trust: Trust } | undefined
  const recognize = (key: HostKey) => (key === admitted?.key ? admitted.trust : keys.recognize(key))
  for (;;) {
    const algorithms = algorithmsFor(endpoint, wantedTypes)
    if (!algorithms) throw new NeedsOpenSsh('the chosen algorithms')
    const outcome = await paced(endpoint, () => handshake({ endpoint, bastion, algorithms, recognize, ask: hooks.ask }))
    if (typeof outcome !== 'string') return outcome
    if (admitted) {
      throw new NodemendError('host-key', `${endpoint.address} shows another host key on each connection.`, {
        hint: 'Give the host’s own address, not that of a load balancer.',
      })
    }
    if (keys.hasAuthority()) throw new NeedsOpenSsh('@cert-authority')
    const isRepeat = unknownKeys.some((key) => typeOf(key) === typeOf(outcome))
    unknownKeys.push(outcome)
    const seenTypes = unknownKeys.map(typeOf)
    wantedTypes = isRepeat ? [] : keys.candidates().map(typeOf)
    wantedTypes = wantedTypes.filter((type) => !seenTypes.includes(type))
    if (wantedTypes.length > 0) continue
    admitted = { key: unknownKeys[0]!, trust: await keys.admit(unknownKeys[0]!) }
    wantedTypes = [typeOf(admitted.key)]
  }
}

function exec(client: Client, command: string, agentForward = false): Promise<Channel> {
  return new Promise((resolve, reject) => {
    client.exec(command, { agentForward } as object, (error, stream) =>
      error ? reject(error) : resolve(channelOf(stream)),
    )
  })
}

function channelOf(stream: ClientChannel): Channel {
  const exit = new Promise<number | undefined>((resolve) => {
    stream.once('close', (code?: number | null, signal?: NodeJS.Signals) => {
      // By then the last of stderr has been delivered.
      setImmediate(resolve, code ?? (signal ? 128 + (constants.signals[signal] ?? 0) : undefined))
    })
  })
  stream.on('error', ignore)
  return {
    stdin: stream,
    stdout: outputOf(stream),
    stderr: stream.stderr,
    exit,
    abort: () => stream.unpipe().resume().close(),
  }
}
