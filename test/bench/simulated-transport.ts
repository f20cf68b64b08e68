// Takes the place of controller/transport/index.ts. Each agent is a pair of streams, and answers as a converged host would.
import { PassThrough } from 'node:stream'
import type { Target } from '#controller/transport/config/target.ts'
import type { Connection } from '#controller/transport/connection.ts'
import type { Dict } from '#lib/data.ts'
import type { TaskRequest } from '#protocol/messages.ts'
import { Peer } from '#protocol/peer.ts'

export * from '#controller/transport/index.ts'

const properties = (count: number) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`property_${index}`, `value ${index}`]))

// As many properties as `stat` and `systemctl show` give.
const [STAT, UNIT] = [properties(45), properties(260)]
const RESULTS: Record<string, (host: string) => Dict> = {
  stat: () => ({ stat: { ...STAT, exists: true } }),
  slurp: (host) => ({ content: Buffer.from(`${host}\n`).toString('base64'), encoding: 'base64' }),
  command: () => ({ rc: 0, stdout: '6.1.0-40-amd64', stderr: '' }),
  systemd: () => ({ status: UNIT }),
}
const FILE = { state: 'file', owner: 'root', group: 'root', uid: 0, gid: 0, mode: '0644', size: 64 }

const connections = { open: 0, most: 0, opened: 0 }
process.on('exit', () => console.error(JSON.stringify(connections)))

export async function connect({ name }: Target): Promise<Connection> {
  const [input, output] = [new PassThrough(), new PassThrough()]
  async function task({ module, args }: TaskRequest) {
    await new Promise(setImmediate)
    return {
      result: { changed: false, ...(RESULTS[module]?.(name) ?? { ...FILE, path: args.path ?? args.dest }) },
      changes: [],
    }
  }
  new Peer(input, output, { task, ping: () => null, finish: () => [] })
  connections.opened++
  connections.most = Math.max(connections.most, ++connections.open)
  return {
    exec: () => Promise.reject(new Error('A simulated host has no shell.')),
    startAgent: async () => ({ input, output, stderr: () => '' }),
    close: () => void connections.open--,
  }
}
