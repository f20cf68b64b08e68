import { existsSync, realpathSync } from 'node:fs'
import { userInfo } from 'node:os'
import { once } from '#lib/data.ts'
import { NodemendError } from '#lib/errors.ts'
import { collect, verified } from '#lib/pieces.ts'
import type { Command } from '#protocol/change.ts'
import type { TaskRequest } from '#protocol/messages.ts'
import type { Notify } from '#protocol/peer.ts'
import type { Files, User } from '../api/host.ts'
import { loadClusterAccess } from '../journal/handlers.ts'
import { readLeftovers } from '../journal/leftovers.ts'
import { readSavedText } from '../journal/saved-text.ts'
import { Disk } from '../os/disk.ts'
import { filesOver } from '../os/files.ts'
import type { Identity } from '../os/identity.ts'
import { openNetwork } from '../os/network.ts'
import type { Overlay } from '../os/overlay.ts'
import { runProcess, SYSTEM_PATH } from '../os/processes.ts'
import { lookUpIdentity, lookUpLocalHome } from '../os/users.ts'
import type { WritableHost } from '../os/writable-host.ts'
import { keptBody } from './kept-bodies.ts'
import { sendPieces, streamBody, type Controller } from './transfers.ts'

const QUERY_TIMEOUT_SECONDS = 120
/** A longer one would fire at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1

/** Where the agent stands, for as long as it runs. */
export interface AgentEnvironment {
  root: string | undefined
  stateDir: string
  /** The state folder on this machine, which differs under nodemend_root. */
  statePath: string
  self: User
  accounts: Map<string, Identity>
  controller: Controller
}

export interface TaskSetting extends Pick<TaskRequest, 'user' | 'cwd' | 'environment' | 'stream'> {
  runId: string
  /** The key of the task's step. */
  step?: string
  overlay?: Overlay
  signal: AbortSignal
  /** Absent for work that must go on after a stop, such as lifting a cordon. */
  stopping?: AbortSignal
  /** Ends the commands that may be cut short. */
  cutting?: AbortSignal
  notify: Notify
  /** Told of each command that changes something, as it starts. */
  onCommand?: (pid: number, command: Command) => void
}

export function openEnvironment(stateDir: string, given: string | undefined, controller: Controller): AgentEnvironment {
  const root = given ? realpathSync(given).replace(/^\/$/, '/.') : undefined
  const self = ownAccount()
  const disk = new Disk(root)
  const statePath = disk.locate(openFiles(disk, self, self.home).realpath(stateDir))
  return { root, stateDir, statePath, self, accounts: new Map(), controller }
}

export async function openHost(agent: AgentEnvironment, setting: TaskSetting): Promise<WritableHost> {
  const loginName = (agent.self.uid === 0 && !agent.root && process.env.SUDO_USER) || agent.self.name
  const login = await findAccount(agent, loginName, setting)
  // The accounts inside nodemend_root are not this machine's, so there all is done as the agent's own user.
  const user = setting.user && !agent.root ? await findAccount(agent, setting.user, setting) : login
  if (user && user.uid !== agent.self.uid && agent.self.uid !== 0) {
    throw new NodemendError('sudo', `the agent runs as ${agent.self.name} and cannot become ${user.name}`)
  }
  return openHostAs(agent, setting, user?.uid === agent.self.uid ? undefined : user, login ?? agent.self)
}

function openHostAs(
  agent: AgentEnvironment,
  setting: TaskSetting,
  identity: Identity | undefined,
  login: User,
): WritableHost {
  const user = identity ?? agent.self
  const disk = new Disk(agent.root, identity)
  const start = setting.cwd ?? login.home
  const files = openFiles(setting.overlay?.over(disk) ?? disk, user, start)
  const environment = environmentOf(user, identity !== undefined, setting.environment)
  const processOptions = () => ({ cwd: existsSync(start) ? start : '/', env: environment, identity })
  const live = <Args extends unknown[], T>(what: string, open: (...args: Args) => T) => {
    return (...args: Args) => {
      if (agent.root) throw new NodemendError('not-live', `${what} needs a running host, and nodemend_root is set`)
      return open(...args)
    }
  }
  // A client talks to what is running, so it reads the real files even in a preview. That changes none of them.
  const realFiles = () => ({ ...openFiles(disk, user, start), isSnapshot: setting.overlay !== undefined })
  const throwIfStopped = () => [host.signal, host.stopping].forEach((signal) => signal.throwIfAborted())
  const api = (kubeconfig?: string) =>
    lazily((access) => access.openKubeApi(realFiles(), setting.overlay?.ask, kubeconfig))()
  const etcd = lazily((access) => access.openEtcd(realFiles(), setting.overlay?.ask))
  const containers = lazily((access) => access.openContainers(host))
  const host: WritableHost = {
    live: !agent.root,
    files,
    disk,
    user,
    login,
    environment,
    stateDir: agent.stateDir,
    runId: setting.runId,
    leftovers: () => readLeftovers(agent.statePath),
    savedText: (path) => readSavedText(agent.statePath, host.files.realpath(path)),
    signal: setting.signal,
    stopping: setting.stopping ?? new AbortController().signal,
    body: (body) => collect(verified(host.stream(body))),
    keptBody: (body) => keptBody(agent.statePath, body, host.body),
    stream: (body) => streamBody(agent.controller, body, throwIfStopped),
    send: (pieces) => sendPieces(agent.controller, setting.step ?? '', pieces, throwIfStopped),
    warn: (text) => setting.notify({ type: 'warning', text }),
    progress: (text, deadline) =>
      setting.notify({ type: 'waiting', text, millisecondsLeft: deadline && deadline - Date.now() }),
    query: live('a command', async (argv, { timeout = QUERY_TIMEOUT_SECONDS, ...command } = {}) => {
      const deadline = startDeadline(timeout, `${argv.join(' ')} did not end`, setting.signal)
      return runProcess({ argv, ...command }, { ...processOptions(), signal: deadline.signal }).finally(deadline.clear)
    }),
    run: live('a command', (command) =>
      runProcess(command, {
        ...processOptions(),
        signal: setting.signal,
        pipes: true,
        cutting: command.interruptible ? setting.cutting : undefined,
        onStart: (pid) => setting.onCommand?.(pid, command),
        onOutput:
          setting.stream && !command.module
            ? (stream, text) => setting.notify({ type: 'output', stream, text })
            : undefined,
      }),
    ),
    network: live('the network', openNetwork),
    api: live('the Kubernetes API', api),
    etcd: live('etcd', etcd),
    containers: live('the container runtime', containers),
  }
  return host
}

/** A client whose code is loaded at its first call. All its methods are asynchronous, so no caller can tell. */
function lazily<Client extends object>(open: (access: Awaited<ReturnType<typeof loadClusterAccess>>) => Client) {
  const client = once(async () => open(await loadClusterAccess()))
  const method =
    (name: string | symbol) =>
    async (...args: unknown[]) =>
      (Reflect.get(await client(), name) as Function)(...args)
  return once(() => new Proxy({} as Client, { get: (_, name) => (name === 'then' ? undefined : method(name)) }))
}

/** A signal that aborts with a `timeout` error after so many seconds, or with its parent. */
export function startDeadline(seconds: number | undefined, what: string, parent?: AbortSignal) {
  const controller = new AbortController()
  const expire = () => controller.abort(new NodemendError('timeout', `${what} within ${seconds} s`))
  const timer = seconds ? setTimeout(expire, Math.min(seconds * 1000, LONGEST_TIMER_MS)) : undefined
  const follow = () => controller.abort(parent?.reason)
  if (parent?.aborted) follow()
  parent?.addEventListener('abort', follow)
  const clear = () => {
    clearTimeout(timer)
    parent?.removeEventListener('abort', follow)
  }
  return { signal: controller.signal, clear }
}

function openFiles(tree: Parameters<typeof filesOver>[0], user: User, start: string): Files {
  const files: Files = filesOver(tree, { user: user.home, login: start, of: (name) => lookUpLocalHome(files, name) })
  return files
}

/** Undefined for the agent's own user. */
async function findAccount(agent: AgentEnvironment, name: string, setting: TaskSetting): Promise<Identity | undefined> {
  if (name === agent.self.name) return undefined
  return lookUpIdentity(
    openHostAs(agent, { ...setting, environment: undefined }, undefined, agent.self),
    name,
    agent.accounts,
  )
}

function ownAccount(): User {
  const ids = { uid: process.geteuid!(), gid: process.getegid!() }
  try {
    const { username, homedir } = userInfo()
    return { name: ids.uid === 0 ? 'root' : username, home: homedir, ...ids }
  } catch {
    // A container may run as a user that passwd does not list.
    return { name: String(ids.uid), home: process.env.HOME ?? '/', ...ids }
  }
}

function environmentOf(user: User, switched: boolean, extra: Record<string, string> = {}): Record<string, string> {
  const own = Object.entries(process.env).filter(([name]) => !(switched && name.startsWith('SUDO_')))
  const path = new Set([...(process.env.PATH?.split(':') ?? []), ...SYSTEM_PATH])
  const account = switched ? { HOME: user.home, USER: user.name, LOGNAME: user.name } : {}
  return { ...Object.fromEntries(own), PATH: [...path].join(':'), ...account, ...extra } as Record<string, string>
}
