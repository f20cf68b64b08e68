import { NodemendError } from '#lib/errors.ts'
import { count } from '#lib/words.ts'
import { loadInventory, requireHosts } from '../inventory/index.ts'
import type { Outcome } from '../model/events.ts'
import type { UserIO } from '../model/options.ts'
import { forEachHost } from '../run/each-host.ts'
import { mask } from '../secrets/index.ts'
import type { Connection } from '../transport/connection.ts'
import {
  agentStatus,
  fetchRuntime,
  ROOTS_FOLDER,
  uninstallAgent,
  type AgentStatus,
  type Target,
} from '../transport/index.ts'
import type { HostFlags, OutputFlags } from './flags.ts'
import { readSettings } from './settings.ts'
import { withUserIO } from './user-io.ts'

type Answer = Pick<Outcome, 'status' | 'result' | 'message'>

export function status(pattern: string | undefined, flags: HostFlags): Promise<number> {
  return onHosts('agent status', pattern, flags, async (connection, target, asRoot) => {
    const found = await agentStatus(connection, target, asRoot)
    return { status: 'ok', result: { ...found }, message: describe(found, asRoot) }
  })
}

export function install(pattern: string | undefined, flags: HostFlags): Promise<number> {
  return onHosts('agent install', pattern, flags, async (connection, target, asRoot) => {
    const { input, hasInstalled } = await connection.startAgent({ asRoot })
    input.end()
    const found = await agentStatus(connection, target, asRoot)
    const hint = asRoot || found.folder === ROOTS_FOLDER ? '' : '; the repairs run as root, so add -b for them'
    return { status: hasInstalled ? 'changed' : 'ok', result: { ...found }, message: describe(found, asRoot) + hint }
  })
}

export function uninstall(pattern: string | undefined, flags: HostFlags): Promise<number> {
  return onHosts('agent uninstall', pattern, flags, async (connection, target, asRoot) => {
    const { folder, removed, kept } = await uninstallAgent(connection, target, asRoot)
    const done = removed.length > 0 ? `removed from ${folder}` : notInstalled(folder, asRoot)
    const message = kept.length > 0 ? `${done}; kept ${kept.join(', ')}` : done
    return { status: removed.length > 0 ? 'changed' : 'ok', result: { folder, removed, kept }, message }
  })
}

export function fetch(platforms: string[], flags: OutputFlags): Promise<number> {
  return withUserIO(flags, async (io) => {
    io.emit({ type: 'task', name: 'agent fetch', hosts: platforms })
    for (const platform of platforms) {
      await report(io, 'agent fetch', platform, async () => {
        const path = await fetchRuntime(platform, io.emit, platform)
        return { status: 'ok', result: { path }, message: path }
      })
    }
    return 0
  })
}

function onHosts(
  name: string,
  pattern = 'all',
  flags: HostFlags,
  work: (connection: Connection, target: Target, asRoot: boolean) => Promise<Answer>,
): Promise<number> {
  return withUserIO(flags, async (io) => {
    const { settings } = await readSettings(flags, io)
    const inventory = loadInventory(settings.inventory)
    const allowed = new Set(requireHosts(inventory, settings.limit ?? pattern))
    const hosts = requireHosts(inventory, pattern).filter((host) => allowed.has(host))
    if (hosts.length === 0) {
      throw new NodemendError('no-hosts', `No host matches both \`${pattern}\` and --limit.`, {
        hint: 'Widen one of them.',
      })
    }
    io.emit({ type: 'task', name, hosts })
    return forEachHost({ inventory, settings, io }, hosts, (host, connection, target) =>
      report(io, name, host, () => work(connection, target, settings.become ?? false)),
    )
  })
}

async function report({ emit }: UserIO, task: string, host: string, work: () => Promise<Answer>): Promise<void> {
  const started = Date.now()
  const answer = mask(await work())
  emit({ type: 'result', host, task, module: 'agent', changes: [], ...answer, milliseconds: Date.now() - started })
}

function describe(found: AgentStatus, asRoot: boolean): string {
  const { folder, agents, runtimes, bytes, locked, finishedRuns, unfinishedRuns, etcdCopies } = found
  const facts = [
    agents.length > 0 ? `${folder}, ${(bytes / 1e6).toFixed(1)} MB` : notInstalled(folder, asRoot),
    runtimes.length > 0 && `runtime ${runtimes.join(', ')}`,
    finishedRuns.length > 0 && count(finishedRuns.length, 'finished run'),
    unfinishedRuns.length > 0 && `unfinished: ${unfinishedRuns.join(', ')}`,
    etcdCopies.length > 0 && `etcd copies: ${etcdCopies.join(', ')}`,
    locked && 'a run is in progress',
  ]
  return facts.filter(Boolean).join('; ')
}

function notInstalled(folder: string, asRoot: boolean): string {
  return `no agent in ${folder}${asRoot ? '' : " (-b looks at root's)"}`
}
