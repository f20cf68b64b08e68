// `simulated-hosts.ts`: SSH servers on loopback, whose agents answer as a converged host would. The user is the host's name.
// It prints its ports and key, and then for each line of input the connections since the last.
import { once } from 'node:events'
import { createServer, type AddressInfo } from 'node:net'
import { createInterface } from 'node:readline'
import ssh2, { type Connection } from 'ssh2'
import type { Dict } from '#lib/data.ts'
import { readyMarker, type TaskRequest } from '#protocol/messages.ts'
import { Peer } from '#protocol/peer.ts'
import { makeKey } from '../support/ssh-server.ts'

/** The controller logs in to one address only eight times at once. */
const PORTS = 64

const properties = (count: number) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`property_${index}`, `value ${index}`]))

// As many properties as `stat` and systemd's socket give.
const [STAT, UNIT] = [properties(45), properties(3)]
const RESULTS: Record<string, (host: string) => Dict> = {
  stat: () => ({ stat: { ...STAT, exists: true } }),
  slurp: (host) => ({ content: Buffer.from(`${host}\n`).toString('base64'), encoding: 'base64' }),
  command: () => ({ rc: 0, stdout: '6.1.0-40-amd64', stderr: '' }),
  systemd: () => ({ status: UNIT }),
}
const FILE = { state: 'file', owner: 'root', group: 'root', uid: 0, gid: 0, mode: '0644', size: 64 }

const hostKey = makeKey()
const ssh = new ssh2.Server({ hostKeys: [hostKey.privateKey] }, serve)
let connections = 0

console.log(JSON.stringify({ ports: await Promise.all(Array.from({ length: PORTS }, listen)), key: hostKey.publicKey }))
createInterface(process.stdin)
  .on('line', () => (console.log(connections), (connections = 0)))
  .on('close', () => process.exit())

async function listen(): Promise<number> {
  const server = createServer({ noDelay: true }, (socket) => ssh.injectSocket(socket))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return (server.address() as AddressInfo).port
}

function serve(client: Connection): void {
  let host = ''
  connections++
  client.on('error', () => {}).on('authentication', (context) => ((host = context.username), context.accept()))
  client.on('session', (accept) =>
    accept().on('exec', (start, _reject, { command }) => {
      const channel = start()
      const [begin, nonce] = [/nodemend-begin-\w+/.exec(command)![0], /\.cjs" (\w+)/.exec(command)![1]]
      channel.write(`${begin}\n${readyMarker(nonce)}`)
      new Peer(channel, channel, { task: (request) => answer(request, host), ping: () => null, finish: () => [] })
    }),
  )
}

function answer({ module, args, ahead }: TaskRequest, host: string) {
  const result = { changed: false, ...(RESULTS[module]?.(host) ?? { ...FILE, path: args.path ?? args.dest }) }
  const changes = module === 'command' && !args.creates ? [{ kind: 'command', summary: `run ${args.cmd}` }] : []
  return { result, changes, ahead: ahead?.map((request) => answer(request, host)) }
}
