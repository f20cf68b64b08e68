import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { fileURLToPath } from 'node:url'

export const PRODUCT = fileURLToPath(new URL('../../dist/nodemend.cjs', import.meta.url))
export const PLAYBOOK = fileURLToPath(new URL('node-baseline.yml', import.meta.url))
export const GNU_TIME = '/usr/bin/time'
export const scratch = mkdtempSync(join(tmpdir(), 'nodemend-bench-'))
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }))

export const ONE_TASK = join(scratch, 'one-task.yml')
writeFileSync(ONE_TASK, '- { hosts: all, gather_facts: false, tasks: [stat: { path: / }] }\n')

const TICKS_A_SECOND = 100

export interface Measurement {
  seconds: number
  /** Of the command and the children that it waited for. */
  cpuSeconds: number
  megabytes: number
  hostCpuSeconds: number
  /** How many cores were busy with something else, on average. */
  otherLoad: number
  stdout: string
  stderr: string
}

export interface Row {
  what: string
  measured: string
  goal?: string
  met?: boolean
}

interface Options {
  env?: Record<string, string>
  /** The CPU seconds that the hosts have used so far. */
  hostCpu?: () => number
}

/** The path of a changed copy, which still finds the original's template. */
export function editedPlaybook(name: string, edit: (yaml: string) => string): string {
  const path = join(scratch, `${name}.yml`)
  writeFileSync(path, edit(readFileSync(PLAYBOOK, 'utf8').replaceAll('peers.j2', join(PLAYBOOK, '../peers.j2'))))
  return path
}

/** Runs a command that has to succeed, without the user's settings for Node and Ansible. */
export async function measure(argv: string[], { env, hostCpu = () => 0 }: Options = {}): Promise<Measurement> {
  const usage = join(scratch, 'usage')
  const own = { PATH: process.env.PATH, HOME: scratch, LC_ALL: 'C.UTF-8', ...env }
  const before = { busy: busySeconds(), hosts: hostCpu(), time: performance.now() }
  const child = spawn(GNU_TIME, ['-o', usage, '-f', '%U %S %M', ...argv], {
    env: own,
    stdio: ['ignore', 'pipe', 'pipe'],
  })
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')])
  const seconds = (performance.now() - before.time) / 1000
  const busy = busySeconds() - before.busy
  if (status !== 0) throw new Error(`${argv.join(' ')} ended with ${status}:\n${stdout.slice(-3000)}\n${stderr}`)
  const [user, system, kilobytes] = readFileSync(usage, 'utf8').split(' ').map(Number)
  const [cpuSeconds, hostCpuSeconds] = [user + system, hostCpu() - before.hosts]
  const otherLoad = Math.max(0, busy - cpuSeconds - hostCpuSeconds) / seconds
  return { seconds, cpuSeconds, megabytes: megabytesOf(kilobytes), hostCpuSeconds, otherLoad, stdout, stderr }
}

/** The median run of each contender. They take turns, so that a change in the machine's load touches them alike. */
export async function medians(rounds: number, ...contenders: (() => Promise<Measurement>)[]): Promise<Measurement[]> {
  const runs = contenders.map((): Measurement[] => [])
  for (let round = 0; round < rounds; round++)
    for (const [index, contender] of contenders.entries()) runs[index].push(await contender())
  return runs.map(median)
}

/** The short one runs twice before and twice after each run of the long one, since the machine's speed drifts. */
export async function mediansAround(
  rounds: number,
  short: () => Promise<Measurement>,
  long: () => Promise<Measurement>,
): Promise<Measurement[]> {
  const [shorts, longs]: Measurement[][] = [[], []]
  for (let round = 0; round < rounds; round++) {
    shorts.push(await short(), await short())
    longs.push(await long())
    shorts.push(await short(), await short())
  }
  return [median(shorts), median(longs)]
}

/** Of two in the middle, the slower. */
function median(runs: Measurement[]): Measurement {
  return runs.toSorted((a, b) => a.seconds - b.seconds)[runs.length >> 1]
}

/** Throws unless the latest run did this many tasks on each of this many hosts, and changed nothing. */
export function requireUnchanged(recaps: Record<string, number>[], hosts: number, tasks: number): void {
  const isClean = ({ ok, ...rest }: Record<string, number>) => ok === tasks && Object.values(rest).every((n) => n === 0)
  if (recaps.length === hosts && recaps.every(isClean)) return
  const odd = JSON.stringify(recaps.find((recap) => !isClean(recap)))
  throw new Error(`Expected ok=${tasks} and nothing else on ${hosts} hosts. There were ${recaps.length}, with ${odd}.`)
}

/** From the run's record, so that the timed command can print what it usually does. */
export function recapsOf({ stdout }: Measurement): Record<string, number>[] {
  const [id] = /\d{8}-\d{6}-\w+/.exec(stdout) ?? []
  return Object.values(
    JSON.parse(readFileSync(join(scratch, `.local/state/nodemend/runs/${id}/run.json`), 'utf8')).recap,
  )
}

export function describe({ seconds, cpuSeconds, hostCpuSeconds, otherLoad }: Measurement): string {
  const hosts = hostCpuSeconds > 0 ? ` + ${hostCpuSeconds.toFixed(2)} s on hosts` : ''
  return `${seconds.toFixed(2)} s (CPU ${cpuSeconds.toFixed(2)} s${hosts}; other load ${otherLoad.toFixed(1)})`
}

export function atMost(what: string, value: number, limit: number, unit: string): Row {
  return { what, measured: `${value.toFixed(1)} ${unit}`, goal: `at most ${limit}`, met: value <= limit }
}

export function atLeast(what: string, value: number, limit: number, unit: string): Row {
  return { what, measured: `${value.toFixed(1)} ${unit}`, goal: `at least ${limit}`, met: value >= limit }
}

export function megabytesOf(kibibytes: number): number {
  return (kibibytes * 1024) / 1e6
}

function busySeconds(): number {
  const [user, nice, system, , , irq, softirq] = readFileSync('/proc/stat', 'utf8').split(/\s+/).slice(1).map(Number)
  return (user + nice + system + irq + softirq) / TICKS_A_SECOND
}
