import { spawn } from 'node:child_process'
import { connect } from 'node:net'
import { Duplex } from 'node:stream'
import type { Client } from 'ssh2'
import type { Endpoint } from '../config/endpoint.ts'
import { excerpt, ignore, tailOf } from '../shell/shell.ts'

/** A stream of bytes to an SSH server. */
export interface Dialed {
  socket: Duplex
  /** What a ProxyCommand wrote to stderr. */
  problem?: () => string
}

export async function dial(endpoint: Endpoint, bastion: Client | undefined): Promise<Dialed> {
  const { address: host, port, proxyCommand } = endpoint
  if (proxyCommand) return startProxy(proxyCommand.command)
  if (bastion) {
    return new Promise((resolve, reject) => {
      bastion.forwardOut('127.0.0.1', 0, host, port, (error, socket) => (error ? reject(error) : resolve({ socket })))
    })
  }
  const family = { inet: 4, inet6: 6 }[endpoint.word('addressfamily')?.toLowerCase() ?? '']
  return { socket: connect({ host, port, family, localAddress: endpoint.word('bindaddress'), noDelay: true }) }
}

function startProxy(command: string): Dialed {
  // The proxy keeps the terminal for its own questions, but has to outlive a first Ctrl-C.
  const child = spawn('/bin/sh', ['-c', `trap '' INT; exec ${command}`])
  const stderr = tailOf(child.stderr)
  const socket = new Duplex({
    read: () => child.stdout.resume(),
    write: (chunk: Buffer, _encoding, done) => child.stdin.write(chunk, () => done()),
    final: (done) => child.stdin.end(done),
    destroy(error, done) {
      child.stdio.forEach((pipe) => pipe?.destroy())
      child.kill()
      done(error)
    },
  })
  child.stdin.on('error', ignore)
  child.stdout.on('data', (chunk) => socket.push(chunk) || child.stdout.pause())
  child.on('error', (error) => socket.destroy(error)).on('close', () => socket.destroy())
  // A ControlPersist master may hold stderr open for good.
  child.on('exit', () => setTimeout(() => socket.destroy(), 200).unref())
  return { socket, problem: () => excerpt(stderr()) }
}
