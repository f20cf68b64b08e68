// What the tests of `change-node-ip -e set_address=true` share.
import { spawn } from 'node:child_process'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { fileURLToPath } from 'node:url'
import { inLab, inventory, kubectl, on, scratch, startNodemend } from '../lab/lab.ts'

export const moveInventory = join(scratch, 'set-address.ini')
export const SECOND_GATEWAY = '10.213.1.1'
export const inSecondSubnet = (address: string) => address.replace('.0.', '.1.')

/** The addresses, routes and rules, the managers' files, and whatever a trial has left. */
const NETWORK = `
ip -4 -o addr show scope global | awk '$2 != "cni0" { print $2, $4 }'; ip -4 route show default | cut -d ' ' -f 1-5; ip rule
cat /etc/netplan/* /etc/systemd/network/* /etc/NetworkManager/system-connections/* /etc/network/interfaces 2>/dev/null
find /etc -name '*nodemend-address*'; systemctl list-timers --no-legend 'nodemend*'`

export function networkOf(host: string): Promise<string> {
  return on(host, NETWORK)
}

/** For a lab whose hosts began with these addresses. */
export function movesOf(addresses: Record<string, string>) {
  return {
    toSecondSubnet: (host: string) => `node_ip=${inSecondSubnet(addresses[host])} node_gateway=${SECOND_GATEWAY}`,
    networks: () => Promise.all(Object.keys(addresses).map(networkOf)),
  }
}

/** The lab's inventory with these further variables of each host. It keeps the addresses that the lab began with. */
export function moveCommand(variables: Record<string, string>, ...flags: string[]) {
  const withVariables = (line: string, host: string) => `${line} ${variables[host] ?? ''}`
  writeFileSync(moveInventory, readFileSync(inventory, 'utf8').replace(/^(\w+) ansible_host=.*/gm, withVariables))
  return ['run', 'change-node-ip', '-i', moveInventory, '-e', 'set_address=true', '--yes', '--json', ...flags]
}

export const startMove = (variables, ...flags) => startNodemend(moveCommand(variables, ...flags))
export const move = (variables, ...flags) => outcomeOf(startMove(variables, ...flags))
export const rollBack = () => outcomeOf(startNodemend(['rollback', 'last', '--yes', '--json']))

export async function outcomeOf({ ended }) {
  const { status, events, stderr } = await ended
  const results = events.filter(({ type }) => type === 'result' || type === 'item')
  return {
    status,
    failure: events.flatMap(({ error }) => (error ? `${error.message} ${error.hint}` : [])).join('\n') + stderr,
    changes: results.flatMap(({ host, changes }) => changes.map(({ summary }) => `${host}: ${summary}`)),
    said: results.flatMap(({ message }) => message ?? []).join('\n'),
    seconds: Math.round(events.at(-1)?.milliseconds / 1000),
  }
}

export const SUCCESS = { status: 0, failure: /^$/ }

/** Does `work` while a client writes through the API servers at these addresses, and checks what became of the writes. */
export async function whileWriting<T>(t, servers: string[], work: () => Promise<T>): Promise<T> {
  const admin = await on('cp1', 'cat /etc/kubernetes/admin.conf')
  const field = (name: string) => Buffer.from(new RegExp(`${name}-data: (\\S+)`).exec(admin)![1], 'base64').toString()
  const prefix = `written-${Date.now()}`
  const settings = {
    prefix,
    servers,
    ca: field('certificate-authority'),
    cert: field('client-certificate'),
    key: field('client-key'),
  }
  const [command, ...args] = [
    ...inLab,
    process.execPath,
    fileURLToPath(new URL('fixtures/api-writer.js', import.meta.url)),
  ]
  const writer = spawn(command, args, { env: { ...process.env, WRITER: JSON.stringify(settings) } })
  const [printed, started] = [text(writer.stdout), Date.now()]
  const result = await work().finally(() => writer.stdin.end())
  const ended = Date.now()
  const written = (await printed)
    .trim()
    .split('\n')
    .map((line) => line.split(' '))
  const stored = new Set((await kubectl('get', 'configmaps', '-o', 'name')).split('\n'))
  const times = [started, ...written.map(([, time]) => Number(time)), ended]
  const longest = Math.max(...times.slice(1).map((time, index) => time - times[index])) / 1000
  t.comment(`${written.length} writes were acknowledged; the longest time without one was ${longest.toFixed(1)} s`)
  t.same(
    written.filter(([name]) => !stored.has(`configmap/${name}`)),
    [],
    'no acknowledged write is lost',
  )
  // An election of etcd's leader stops writes for some seconds. A lost quorum would last as long as a restart.
  t.ok(longest < 15, 'the API kept taking writes')
  return result
}
