import { spawn } from 'node:child_process'
import { generateKeyPairSync } from 'node:crypto'
import { once } from 'node:events'
import { connect, createServer, type AddressInfo, type Socket } from 'node:net'
import ssh2, { type AuthContext, type Connection, type ParsedKey, type ServerChannel } from 'ssh2'

export interface KeyPair {
  /** PEM, as a key file holds it. */
  privateKey: string
  /** `TYPE BASE64`, as authorized_keys and known_hosts hold it. */
  publicKey: string
}

export interface SshServerOptions {
  authorizedKey?: KeyPair | string
  password?: string
  hostKey?: KeyPair
  /** Keys of other types that the server also offers. */
  otherHostKeys?: KeyPair[]
  /** Added to the environment of commands. */
  env?: Record<string, string>
  /** Shell code that runs before each command, as a login shell's rc file does. */
  rc?: string
  /** Hangs up on this many connections first, as sshd does past MaxStartups. */
  drop?: number
}

export type SshServer = Awaited<ReturnType<typeof startSshServer>>

export function makeKey(namedCurve = 'P-256'): KeyPair {
  const privateKey = generateKeyPairSync('ec', { namedCurve }).privateKey.export({ type: 'sec1', format: 'pem' })
  const parsed = ssh2.utils.parseKey(privateKey) as ParsedKey
  return { privateKey: String(privateKey), publicKey: `${parsed.type} ${parsed.getPublicSSH().toString('base64')}` }
}

/** An SSH server on loopback that runs commands in /bin/sh as the current user, and forwards to loopback ports. */
export async function startSshServer(options: SshServerOptions = {}) {
  const hostKey = options.hostKey ?? makeKey()
  const sockets = new Set<Socket>()
  const pids = new Set<number>()
  const hostKeys = [hostKey, ...(options.otherHostKeys ?? [])].map((key) => key.privateKey)
  const ssh = new ssh2.Server({ hostKeys }, serve)
  const listener = createServer({ noDelay: true }, (socket) => {
    if (++server.connections <= (options.drop ?? 0)) return void socket.destroy()
    sockets.add(socket.once('close', () => sockets.delete(socket)))
    ssh.injectSocket(socket)
  })
  await once(listener.listen(0, '127.0.0.1'), 'listening')
  const { port } = listener.address() as AddressInfo

  const server = {
    port,
    hostKey,
    knownHostsLine: `[127.0.0.1]:${port} ${hostKey.publicKey}`,
    connections: 0,
    execs: [] as string[],
    /** Every password that a client sent. */
    passwords: [] as string[],
    /** The commands that still run. Each leads its own process group. */
    pids: () => [...pids],
    /** Drops the sockets and leaves the processes, which see their pipes close. */
    cut: () => sockets.forEach((socket) => socket.destroy()),
    async close() {
      server.cut()
      for (const pid of pids) killGroup(pid)
      await new Promise((resolve) => listener.close(resolve))
    },
  }
  return server

  function serve(client: Connection) {
    client.on('error', ignore)
    client.on('authentication', (context) => {
      if (context.method === 'password') server.passwords.push(context.password)
      if (isAuthorized(context, options)) context.accept()
      else context.reject(options.password === undefined ? ['publickey'] : ['publickey', 'password'])
    })
    client.on('session', (accept) => accept().on('exec', (start, _reject, { command }) => run(command, start())))
    client.on('tcpip', (accept, reject, { destIP, destPort }) => {
      if (destIP !== '127.0.0.1') return reject()
      const socket = connect({ host: destIP, port: destPort, noDelay: true }).once('error', reject)
      socket.once('connect', () => {
        const channel = accept().once('close', () => socket.destroy())
        socket.off('error', reject).on('error', () => channel.close())
        socket.pipe(channel).pipe(socket)
      })
    })
  }

  function run(command: string, channel: ServerChannel) {
    server.execs.push(command)
    const env = { PATH: process.env.PATH, HOME: process.env.HOME, ...options.env }
    const child = spawn('/bin/sh', ['-c', `${options.rc ?? ''}\n${command}`], { env, detached: true })
    pids.add(child.pid!)
    channel.on('error', ignore).pipe(child.stdin.on('error', ignore))
    child.stdin.once('close', () => channel.resume())
    child.stdout.pipe(channel, { end: false })
    child.stderr.pipe(channel.stderr, { end: false })
    channel.once('close', () => child.stdio.forEach((pipe) => pipe?.destroy()))
    child.once('exit', () => pids.delete(child.pid!))
    child.once('close', (code, signal) => {
      // The empty writes wait for output that is still queued.
      channel.stderr.write('', () =>
        channel.write('', () => {
          channel.exit(code ?? (signal ? 137 : 1))
          channel.end()
        }),
      )
    })
  }
}

function isAuthorized(context: AuthContext, { authorizedKey, password }: SshServerOptions): boolean {
  if (context.method === 'password') return context.password === password
  if (context.method !== 'publickey' || !authorizedKey) return false
  const key = ssh2.utils.parseKey(typeof authorizedKey === 'string' ? authorizedKey : authorizedKey.publicKey)
  if (key instanceof Error || !key.getPublicSSH().equals(context.key.data)) return false
  return !context.signature || key.verify(context.blob!, context.signature, context.hashAlgo) === true
}

function killGroup(pid: number) {
  try {
    process.kill(-pid, 'SIGKILL')
  } catch {
    // It has just ended.
  }
}

function ignore() {}
