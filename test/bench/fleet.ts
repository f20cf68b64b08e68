import { execFileSync } from 'node:child_process'
import { copyFileSync, linkSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { inLab, inventory, knownHosts, sshKey } from '../lab/lab.ts'
import { LAB_COMMAND, LAB_STATE } from '../lab/machine.ts'
import { current } from './builds.ts'
import { measure, PLAYBOOK, recapsOf, requireUnchanged, scratch, type Measurement } from './measure.ts'

export const TASKS = 30

export interface Fleet {
  inventory: string
  hosts: { name: string; address: string }[]
}

/** With `sharedNode` the hosts have a Node of their own, all as links to one file, so that nothing big is uploaded. */
export function startFleet(size: number, { sharedNode = false } = {}): Fleet {
  stopFleet()
  const names = Array.from({ length: size }, (_, index) => `h${index + 1}`)
  if (sharedNode) giveNode(names)
  execFileSync(LAB_COMMAND, ['fleet', String(size)], { stdio: ['ignore', 2, 2] })
  // Every fleet has new host keys at the same addresses, and a new inventory has no pins.
  const listed = readFileSync(inventory, 'utf8')
  const hosts = [...listed.matchAll(/^(\S+) ansible_host=(\S+)/gm)].map(([, name, address]) => ({ name, address }))
  return fleetOf(hosts)
}

export function stopFleet(): void {
  execFileSync(LAB_COMMAND, ['down'], { stdio: ['ignore', 2, 2] })
}

let inventories = 0

/** `variablesOf` gives a host's further `name=value` words. */
export function fleetOf(hosts: Fleet['hosts'], variablesOf = (_index: number) => ''): Fleet {
  const path = join(scratch, `inventory-${++inventories}.ini`)
  const lines = hosts.map(({ name, address }, index) => `${name} ansible_host=${address} ${variablesOf(index)}\n`)
  writeFileSync(path, lines.join('') + /\[all:vars\][^]*/.exec(readFileSync(inventory, 'utf8'))![0])
  return { inventory: path, hosts }
}

export function onLab(fleet: Fleet, argv: string[], env?: Record<string, string>): Promise<Measurement> {
  const counters = fleet.hosts.map(({ name }) => join(cgroupOf(name), 'cpuacct.usage'))
  const hostCpu = () => counters.reduce((sum, path) => sum + Number(readFileSync(path, 'utf8')) / 1e9, 0)
  return measure([...inLab, ...argv], { env, hostCpu })
}

export function converge(fleet: Fleet, playbook = PLAYBOOK, ...flags: string[]): Promise<Measurement> {
  return onLab(fleet, current.run(playbook, fleet.inventory, ...flags), current.env)
}

export async function runUnchanged(fleet: Fleet, { build = current, playbook = PLAYBOOK, tasks = TASKS } = {}) {
  const run = await onLab(fleet, build.run(playbook, fleet.inventory), build.env)
  requireUnchanged(recapsOf(run), fleet.hosts.length, tasks)
  return run
}

/** `ssh HOST COMMAND` to all at once. */
export function onEach(fleet: Fleet, command: string): Promise<Measurement> {
  const ssh = `ssh -F none -i ${sshKey} -o BatchMode=yes -o UserKnownHostsFile=${knownHosts}`
  const script = `for host; do ${ssh} root@$host "$0" & all="$all $!"; done; for one in $all; do wait $one || exit; done`
  return onLab(fleet, ['sh', '-c', script, command, ...fleet.hosts.map(({ address }) => address)])
}

function cgroupOf(host: string): string {
  return /.*\/cpuacct\/.*/.exec(readFileSync(join(LAB_STATE, 'run/hosts', host, 'cgroups'), 'utf8'))![0]
}

function giveNode(hosts: string[]): void {
  const node = join(LAB_STATE, 'run/node')
  mkdirSync(join(LAB_STATE, 'run'), { recursive: true })
  copyFileSync(process.execPath, node)
  for (const host of hosts) {
    const folder = join(LAB_STATE, 'run/hosts', host, 'upper/usr/local/bin')
    mkdirSync(folder, { recursive: true })
    linkSync(node, join(folder, 'node'))
  }
}
