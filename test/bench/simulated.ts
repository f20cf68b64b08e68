// The shipped command, over real SSH connections with latency, to hosts that only pretend.
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { makeKey } from '../support/ssh-server.ts'
import { startHelper } from './helper.ts'
import { atMost, describe, editedPlaybook, measure, PRODUCT, recapsOf, requireUnchanged } from './measure.ts'
import { scratch, type Row } from './measure.ts'

const SIZES = process.env.SIZES?.split(',').map(Number) ?? [625, 1250, 2500, 5000]
const LATENCY_MS = 20

export async function simulated(): Promise<Row[]> {
  const playbook = editedPlaybook('without-peers', (text) => text.replace(/^.*peers\.j2.*\n/gm, ''))
  const tasks = readFileSync(playbook, 'utf8')
    .split('  tasks:\n')[1]
    .match(/^ {4}- /gm)!.length
  const hosts = await startHelper('simulated-hosts.ts')
  const { ports, key } = hosts.greeting
  const relay = await startHelper('relay.ts', [String(LATENCY_MS), ...ports.map((port) => `127.0.0.1:${port}`)])
  const runs = []
  try {
    for (const size of SIZES) {
      const run = await measure([
        process.execPath,
        PRODUCT,
        'run',
        playbook,
        '-i',
        inventoryOf(size, relay.greeting, key),
      ])
      requireUnchanged(recapsOf(run), size, tasks)
      runs.push({ size, run, handshakes: await hosts.ask() })
    }
  } finally {
    hosts.stop()
    relay.stop()
  }
  const [first, last] = [runs[0], runs.at(-1)!]
  const growth = (of: 'cpuSeconds' | 'megabytes') => last.run[of] / first.run[of]
  const linear = last.size / first.size
  return [
    ...runs.map(({ size, run, handshakes }) => ({
      what: `${size} simulated hosts at ${LATENCY_MS} ms`,
      measured: `${describe(run)}, ${run.megabytes.toFixed(0)} MB, ${handshakes} handshakes`,
    })),
    atMost(`CPU time of ${last.size} against ${first.size}`, growth('cpuSeconds'), linear, 'times'),
    atMost(`memory of ${last.size} against ${first.size}`, growth('megabytes'), linear, 'times'),
    atMost(`controller with ${last.size} hosts`, last.run.megabytes, 1000, 'MB'),
    atMost(`handshakes of ${last.size} hosts`, last.handshakes / last.size, 1, 'a host'),
  ]
}

function inventoryOf(size: number, ports: number[], hostKey: string): string {
  const [inventory, knownHosts, key] = [`simulated-${size}.ini`, 'known_hosts', 'key'].map((name) =>
    join(scratch, name),
  )
  writeFileSync(knownHosts, ports.map((port) => `[127.0.0.1]:${port} ${hostKey}\n`).join(''))
  writeFileSync(key, makeKey().privateKey)
  const lines = [
    ...Array.from({ length: size }, (_, n) => `h${n} ansible_user=h${n} ansible_port=${ports[n % ports.length]}`),
    '[all:vars]',
    'ansible_host=127.0.0.1',
    `ansible_private_key_file=${key}`,
    `ansible_ssh_common_args='-F none -o UserKnownHostsFile=${knownHosts}'`,
  ]
  writeFileSync(inventory, `${lines.join('\n')}\n`)
  return inventory
}
