// The lab, for cluster tests. See README.md.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { messageOf } from '#lib/errors.ts'
import { startNodemend as start } from '../support/cli.ts'
import { LAB_COMMAND, LAB_STATE } from './machine.ts'

type Kind = 'single' | 'ha' | 'vip' | 'spray'

interface LabOptions {
  version?: string
  /** `NAME=value` words for the shell that runs kubeadm. They need a new lab. */
  initEnv?: string
  /** Another than the usual one needs a new lab too. */
  runtime?: 'containerd2' | 'docker'
  fresh?: boolean
}

export const DEFAULT_VERSION = process.env.K8S ?? '1.34.3'
const THREE_PLANES = { cp1: '10.213.0.11', cp2: '10.213.0.12', cp3: '10.213.0.13', w1: '10.213.0.21' }
const HOSTS: Record<Kind, Record<string, string>> = {
  single: { cp1: '10.213.0.11', w1: '10.213.0.21', w2: '10.213.0.22' },
  ha: THREE_PLANES,
  vip: THREE_PLANES,
  spray: THREE_PLANES,
}
const KIND = join(LAB_STATE, 'run/kind')
const SPOILED = join(LAB_STATE, 'run/spoiled')

/** The hosts at the addresses that they were started with. */
export const inventory = join(LAB_STATE, 'run/inventory.ini')
export const knownHosts = join(LAB_STATE, 'run/known_hosts')
export const sshKey = join(LAB_STATE, 'key')
/** Goes before a command to run it on the lab's network. */
export const inLab = ['ip', 'netns', 'exec', 'lab-hub']

/** This test file's own folder. */
export const scratch = mkdtempSync(join(tmpdir(), 'nodemend-lab-'))
export const controllerEnv = { XDG_STATE_HOME: join(scratch, 'state'), XDG_CACHE_HOME: join(LAB_STATE, 'cache') }
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }))

/** Gives each host's address by its name. */
export async function ensureLab(kind: Kind, options: LabOptions = {}): Promise<Record<string, string>> {
  const { version = DEFAULT_VERSION, initEnv = '', runtime, fresh = false } = options
  if (!fresh && !initEnv && !runtime && (await isHealthy(kind, version))) return HOSTS[kind]
  await lab(['down'])
  await lab(['up', kind], { env: { K8S: version, INIT_ENV: initEnv, RUNTIME: runtime ?? '' } })
  if (runtime) spoilLab()
  return HOSTS[kind]
}

export function anyLab(): Promise<Record<string, string>> {
  return ensureLab(runningKind() ?? 'single')
}

/** Reuses the running lab if it is a fleet of at least that size. */
export async function ensureFleet(size: number): Promise<void> {
  if (!runningKind() && existsSync(inventory) && (await tryOn(`h${size}`, 'true')).status === 0) return
  await lab(['down'])
  await lab(['fleet', String(size)])
}

/** Wipes a host of the fleet, boots it, and installs these packages from the lab's repository. */
export async function renew(host: string, packages: string[] = []): Promise<void> {
  await lab(['renew', host, ...packages])
}

/** The same, and the host has no containerd or Kubernetes, but finds what `serve` offers. */
export async function bare(host: string, packages: string[] = []): Promise<void> {
  await lab(['bare', host, ...packages])
}

/** Offers packages and images of this Kubernetes under the names of their upstream sites. */
export async function serve(version = DEFAULT_VERSION): Promise<void> {
  await lab(['serve', version])
}

/** The cluster's hosts get their Kubernetes from held packages, and find what `serve` offers. */
export async function packaged(): Promise<void> {
  await lab(['packaged'])
}

export function spoilLab(): void {
  writeFileSync(SPOILED, '')
}

export function on(host: string, command: string, options: { input?: string } = {}): Promise<string> {
  return lab(['on', host, command], options)
}

export function tryOn(host: string, command: string, options: { input?: string } = {}) {
  return tryLab(['on', host, command], options)
}

export async function copyProgram(host: string, from: string, to: string): Promise<void> {
  await lab(['on', host, `cat > ${to} && chmod +x ${to}`], { input: readFileSync(from) })
}

export function kubectl(...args: string[]): Promise<string> {
  return lab(['kubectl', ...args])
}

export async function move(host: string, address: string): Promise<void> {
  await lab(['move', host, address])
}

export async function add(host: string, address: string): Promise<void> {
  await lab(['add', host, address])
}

/** Makes the machine, or switches it on again. A new one joins the cluster that is up. */
export async function vm(host: string): Promise<void> {
  await lab(['vm', host])
}

export async function unplug(host: string): Promise<void> {
  await lab(['unplug', host])
}

/** The host reboots, and then has its address from that network manager. */
export async function manage(host: string, manager: string, link = 'plain'): Promise<void> {
  await lab(['manage', host, manager, link])
}

export async function install(host: string, ...packages: string[]): Promise<void> {
  await lab(['install_packages', host, ...packages])
}

export async function down(): Promise<void> {
  await lab(['down'])
}

/** Gives the release, which is newer than any before it, also in a lab that is used again. */
export async function installKernel(host: string): Promise<string> {
  const release = `99.0.${Date.now()}-generic`
  const image = `vmlinuz-${release}`
  await on(host, `mkdir -p /lib/modules/${release}; touch /boot/${image}; ln -sfn ${image} /boot/vmlinuz`)
  return release
}

/** For the only kernel that was installed on the host, while it still waits for a boot. */
export async function removeKernel(host: string, release: string): Promise<void> {
  await on(host, `rm -r /lib/modules/${release} /boot/vmlinuz-${release} /boot/vmlinuz`)
}

export function addressOf(host: string): Promise<string> {
  return lab(['address', host])
}

/** Gives its path. Host keys are looked up at the hosts' present addresses. */
export async function writeInventory(hosts: string[], vars: Record<string, string> = {}): Promise<string> {
  const folder = mkdtempSync(join(scratch, 'inventory-'))
  const found = await Promise.all(hosts.map(async (name) => ({ name, address: await addressOf(name) })))
  const keyOf = (name: string) => join(LAB_STATE, 'run/hosts', name, 'upper/etc/ssh/ssh_host_ed25519_key.pub')
  writeFileSync(
    join(folder, 'known_hosts'),
    found.map(({ name, address }) => `${address} ${readFileSync(keyOf(name), 'utf8')}`).join(''),
  )
  const all = {
    ansible_user: 'root',
    ansible_ssh_private_key_file: sshKey,
    ansible_ssh_common_args: `'-o UserKnownHostsFile=${join(folder, 'known_hosts')}'`,
    ...vars,
  }
  const lines = [
    ...found.map(({ name, address }) => `${name} ansible_host=${address}`),
    '[all:vars]',
    ...Object.entries(all).map(([name, value]) => `${name}=${value}`),
  ]
  writeFileSync(join(folder, 'hosts.ini'), `${lines.join('\n')}\n`)
  return join(folder, 'hosts.ini')
}

export function nodemend(args: string[], options: Parameters<typeof start>[1] = {}) {
  return startNodemend(args, options).ended
}

export function startNodemend(args: string[], options: Parameters<typeof start>[1] = {}) {
  return start(args, { prefix: inLab, ...options, env: { ...controllerEnv, ...options.env } })
}

/** Gives the first truthy answer. An error counts as not yet. */
export async function until<T>(condition: () => T | Promise<T>, seconds = 120): Promise<NonNullable<T>> {
  const deadline = Date.now() + seconds * 1000
  let last = 'no error'
  while (Date.now() < deadline) {
    try {
      const answer = await condition()
      if (answer) return answer
    } catch (error) {
      last = messageOf(error)
    }
    await sleep(1000)
  }
  throw new Error(`not true after ${seconds} s (${last}): ${String(condition)}`)
}

function runningKind(): Kind | undefined {
  const recorded = existsSync(KIND) ? readFileSync(KIND, 'utf8').trim() : ''
  return Object.hasOwn(HOSTS, recorded) ? (recorded as Kind) : undefined
}

/** The nodes are the expected ones, Ready and schedulable where they were started, and each gives a pod's logs. */
export async function isHealthy(kind: Kind, version = DEFAULT_VERSION): Promise<boolean> {
  if (runningKind() !== kind || !existsSync(inventory) || existsSync(SPOILED)) return false
  const expected = Object.entries(HOSTS[kind]).map(([name, address]) => `${name} Ready v${version} ${address}`)
  try {
    const table = await kubectl('--request-timeout=10s', 'get', 'nodes', '-o', 'wide', '--no-headers')
    const found = table.split('\n').map((row) =>
      row
        .split(/ +/)
        .filter((_, column) => [0, 1, 4, 5].includes(column))
        .join(' '),
    )
    if (found.join() !== expected.join()) return false
    await kubectl('--request-timeout=10s', '-n', 'kube-system', 'logs', '--tail=1', '-l', 'k8s-app=kube-proxy')
    return true
  } catch {
    return false
  }
}

async function lab(args: string[], options: Parameters<typeof tryLab>[1] = {}): Promise<string> {
  const { status, stdout, stderr } = await tryLab(args, options)
  if (status !== 0) throw new Error(`lab ${args.join(' ')} ended with status ${status}\n${stdout}\n${stderr}`)
  return stdout
}

async function tryLab(args: string[], { input, env }: { input?: string | Buffer; env?: Record<string, string> }) {
  const child = spawn(LAB_COMMAND, args, { env: { ...process.env, ...env } })
  // A command may end without reading its input; its status says what matters.
  child.stdin.on('error', () => {}).end(input)
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')])
  return { status: status as number | null, stdout: stdout.trimEnd(), stderr }
}
