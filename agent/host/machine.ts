import { existsSync, realpathSync } from 'node:fs'
import { userInfo } from 'node:os'
import type { Command } from '../../protocol/change.ts'
import { once } from '../../protocol/data.ts'
import { NodemendError } from '../../protocol/errors.ts'
import type { Body } from '../../protocol/messages.ts'
import type { Notify } from '../../protocol/peer.ts'
import { openContainers } from './containers.ts'
import { Disk } from './disk.ts'
import { openEtcd } from './etcd.ts'
import { filesOver } from './files.ts'
import type { Files, Machine, User } from './host.ts'
import type { Identity } from './identity.ts'
import { openKubeApi } from './kube-api.ts'
import { openNetwork } from './network.ts'
import type { Overlay } from './overlay.ts'
import { runProcess, SYSTEM_PATH } from './processes.ts'
import { localHomeOf, lookUpUser } from './users.ts'

const QUERY_TIMEOUT_SECONDS = 120
/** A longer one would fire at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1

/** Where the agent stands, for as long as it runs. */
export interface Site {
  root: string | undefined
  stateDir: string
  /** The state folder on this machine, which differs under nodemend_root. */
  statePath: string
  self: User
  accounts: Map<string, Promise<Identity>>
  fetchBody: (body: Body) => Promise<Buffer>
}

export interface TaskSetting {
  runId: string
  /** Absent for the login user. */
  user?: string
  cwd?: string
  environment?: Record<string, string>
  overlay?: Overlay
  signal: AbortSignal
  /** Absent for work that must go on after a stop, such as lifting a cordon. */
  stopping?: AbortSignal
  /** Ends the commands that may be cut short. */
  cutting?: AbortSignal
  notify: Notify
  stream?: boolean
  /** Told of each command that changes something, as it starts. */
  onCommand?: (pid: number, command: Command) => void
}

export function openSite(stateDir: string, given: string | undefined, fetchBody: Site['fetchBody']): Site {
  const root = given ? realpathSync(given).replace(/^\/$/, '/.') : undefined
  const self = ownAccount()
  const disk = new Disk(root)
  const statePath = disk.locate(viewOf(disk, self, self.home).realpath(stateDir))
  return { root, stateDir, statePath, self, accounts: new Map(), fetchBody }
}

export async function openMachine(site: Site, setting: TaskSetting): Promise<Machine> {
  const loginName = (site.self.uid === 0 && !site.root && process.env.SUDO_USER) || site.self.name
  const login = await accountOf(site, loginName, setting)
  // The accounts inside nodemend_root are not this machine's, so there all is done as the agent's own user.
  const user = setting.user && !site.root ? await accountOf(site, setting.user, setting) : login
  if (user && user.uid !== site.self.uid && site.self.uid !== 0) {
    throw new NodemendError('sudo', `the agent runs as ${site.self.name} and cannot become ${user.name}`)
  }
  return machineAs(site, setting, user?.uid === site.self.uid ? undefined : user, login ?? site.self)
}

function machineAs(site: Site, setting: TaskSetting, identity: Identity | undefined, login: User): Machine {
  const user = identity ?? site.self
  const disk = new Disk(site.root, identity)
  const start = setting.cwd ?? login.home
  const files = viewOf(setting.overlay?.over(disk) ?? disk, user, start)
  const environment = environmentOf(user, identity !== undefined, setting.environment)
  const processOptions = () => ({ cwd: existsSync(start) ? start : '/', env: environment, identity })
  const live = <Args extends unknown[], T>(what: string, open: (...args: Args) => T) => {
    return (...args: Args) => {
      if (site.root) throw new NodemendError('not-live', `${what} needs a running host, and nodemend_root is set`)
      return open(...args)
    }
  }
  // A client talks to what is running, so it reads the real files even in a preview.
  const realFiles = () => viewOf(disk, user, start)
  const machine: Machine = {
    live: !site.root,
    files,
    disk,
    user,
    login,
    environment,
    stateDir: site.stateDir,
    runId: setting.runId,
    signal: setting.signal,
    stopping: setting.stopping ?? new AbortController().signal,
    body: site.fetchBody,
    progress: (text, deadline) =>
      setting.notify({ type: 'waiting', text, millisecondsLeft: deadline && deadline - Date.now() }),
    query: live('a command', async (argv, { timeout = QUERY_TIMEOUT_SECONDS, ...command } = {}) => {
      const deadline = deadlineOf(timeout, `${argv.join(' ')} did not end`, setting.signal)
      return runProcess({ argv, ...command }, { ...processOptions(), signal: deadline.signal }).finally(deadline.clear)
    }),
    run: live('a command', (command) =>
      runProcess(command, {
        ...processOptions(),
        signal: setting.signal,
        pipes: true,
        cutting: command.interruptible ? setting.cutting : undefined,
        onStart: (pid) => setting.onCommand?.(pid, command),
        onOutput: setting.stream ? (stream, text) => setting.notify({ type: 'output', stream, text }) : undefined,
      }),
    ),
    network: live('the network', openNetwork),
    api: live(
      'the Kubernetes API',
      once(() => openKubeApi(realFiles(), setting.overlay?.ask)),
    ),
    etcd: live(
      'etcd',
      once(() => openEtcd(realFiles(), setting.overlay?.ask)),
    ),
    containers: live(
      'the container runtime',
      once(() => openContainers(machine)),
    ),
  }
  return machine
}

/** A signal that aborts with a `timeout` error after so many seconds, or with its parent. */
export function deadlineOf(seconds: number | undefined, what: string, parent?: AbortSignal) {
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

function viewOf(tree: Parameters<typeof filesOver>[0], user: User, start: string): Files {
  const files: Files = filesOver(tree, { user: user.home, login: start, of: (name) => localHomeOf(files, name) })
  return files
}

/** Undefined for the agent's own user. */
async function accountOf(site: Site, name: string, setting: TaskSetting): Promise<Identity | undefined> {
  if (name === site.self.name) return undefined
  const host = machineAs(site, { ...setting, overlay: undefined, environment: undefined }, undefined, site.self)
  const account = site.accounts.get(name) ?? loadAccount(host, name)
  site.accounts.set(name, account)
  return account.catch((error: unknown) => {
    // A later task may add the user.
    site.accounts.delete(name)
    throw error
  })
}

async function loadAccount(host: Machine, name: string): Promise<Identity> {
  const user = await lookUpUser(host, name)
  if (!user) throw new NodemendError('sudo', `there is no user ${name}`, { hint: 'Check `become_user`.' })
  const { stdout } = await host.query(['id', '-G', '--', user.name])
  return { ...user, groups: [...new Set([user.gid, ...(stdout.match(/\d+/g) ?? []).map(Number)])] }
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
