// How near a host is to the limits of its kernel, and to those of kubelet's and the runtime's units.
import { orUndefined } from '#lib/data.ts'
import { LIMITS, nearnessOf, type Limit } from '#protocol/shortage.ts'
import type { Files, Host } from '../api/host.ts'
import { requireLive } from '../os/kernel.ts'
import { heaviest, processTable, type Holdings } from '../os/process-table.ts'
import { showUnit } from '../os/systemd.ts'
import { timeSlices } from '../os/time-slices.ts'
import { readThresholds } from './eviction.ts'
import { readLastRun } from './last-run.ts'
import { nodeServices } from './node-units.ts'
import { liveSysctl } from './sysctls.ts'

/** How long descriptors are counted on a host that seems well, and on one that does not. */
const [GLANCE_MS, SEARCH_SECONDS] = [40, 1]
/** A unit that has run for longer than this is not failing at its start. */
const SETTLED_MS = 60_000
const LONGEST_LINE = 240
const REFUSALS = {
  instances: /(?:inotify_init|fsnotify|inotify|create \S* ?watcher)[^\n]*too many open files/i,
  watches: /inotify_add_watch.*no space left/,
  threads: /failed to create new OS thread|pthread_create failed/,
}
/** A unit's own limit that is higher than this is not why it could not start a thread. */
const FEW_TASKS = 1000

/** The lines of the last failed run of each service. */
type Failures = Map<string, string[]>

export async function readLimits(host: Host): Promise<Limit[]> {
  requireLive(host)
  const { files } = host
  const services = nodeServices(host)
  const failures: Failures = new Map()
  for (const service of services.filter((each) => !isSettled(files, each)))
    failures.set(service, (await readLastRun(host, service))?.lines ?? [])
  const lines = [...failures.values()].flat()
  const held = await countHoldings(
    files,
    Object.values(REFUSALS).some((each) => refusalIn(lines, each)),
  )
  const ofUnits = await Promise.all(services.map((service) => unitTasks(host, service, failures)))
  return [
    ...inotify(files, held, lines),
    ...limit(files, LIMITS.conntrack, Number(liveSysctl(files, 'net.netfilter.nf_conntrack_count'))),
    ...tasks(host),
    ...ofUnits.flat(),
    ...withUsers(limit(files, LIMITS.files, openFiles(files)), held, 'descriptors'),
    ...services.flatMap((service) => unitFiles(files, service)),
  ]
}

/** Every thread takes a process id. */
function countTasks(files: Files): number {
  return Number(/\/(\d+)/.exec(files.readText('/proc/loadavg') ?? '')?.[1])
}

/** A zombie counts against the program that has not reaped it. */
function heaviestInTasks(): NonNullable<Limit['users']> {
  const all = processTable.list()
  const names = new Map(all.map(({ pid, name }) => [pid, name]))
  return heaviest(
    all.map(({ name, parent, isZombie, threads }) => ({
      name: isZombie ? `the zombies of ${names.get(parent)}` : name,
      amount: threads,
    })),
  )
}

function isSettled(files: Files, service: string): boolean {
  const started = files.lstat(`/run/systemd/units/invocation:${service}.service`)?.modified
  return started !== undefined && Date.now() - started > SETTLED_MS
}

/** None where the kernel does not have it. */
function limit(files: Files, setting: string, used: number, refusal?: string): Limit[] {
  const max = Number(liveSysctl(files, setting))
  return max > 0 && used >= 0 ? [{ setting, used, max, refusal }] : []
}

async function countHoldings(files: Files, isSuspect: boolean): Promise<Holdings[]> {
  const [started, hasTime] = [performance.now(), timeSlices(SEARCH_SECONDS)]
  const half = (setting: string) => Number(liveSysctl(files, setting)) / 2
  const left = { instances: half(LIMITS.instances), watches: half(LIMITS.watches) }
  const hasManyFiles = openFiles(files) > half(LIMITS.files)
  const all: Holdings[] = []
  for (const each of processTable.holdings()) {
    all.push(each)
    left.instances -= each.inotifyInstances
    left.watches -= each.inotifyWatches
    if (performance.now() - started < GLANCE_MS) continue
    const goesOn = isSuspect || hasManyFiles || left.instances < 0 || left.watches < 0
    if (!goesOn || !(await hasTime())) break
  }
  return all
}

/** The limits are for each user, and kubelet and the runtime are root's. */
function inotify(files: Files, held: Holdings[], lines: string[]): Limit[] {
  const ofRoot = held.filter(({ uid }) => uid === 0)
  const kinds = [
    ['instances', 'inotifyInstances'],
    ['watches', 'inotifyWatches'],
  ] as const
  return kinds.flatMap(([kind, key]) => {
    const used = ofRoot.reduce((sum, each) => sum + each[key], 0)
    const found = limit(files, LIMITS[kind], used, refusalIn(lines, REFUSALS[kind]))
    return withUsers(found, ofRoot, key)
  })
}

function withUsers(limits: Limit[], held: Holdings[], key: Exclude<keyof Holdings, 'pid' | 'uid'>): Limit[] {
  const users = () => heaviest(held.map((each) => ({ name: processTable.nameOf(each.pid), amount: each[key] })))
  return limits.map((each) => (nearnessOf(each) ? { ...each, users: users() } : each))
}

function tasks({ files }: Host): Limit[] {
  const thresholdOf = readThresholds({ files })
  return [LIMITS.pids, LIMITS.threads]
    .flatMap((setting) => limit(files, setting, countTasks(files)))
    .map((each) => ({ ...each, threshold: thresholdOf(['pid.available'], each.max) }))
    .map((each) => (nearnessOf(each) ? { ...each, users: heaviestInTasks() } : each))
}

function openFiles(files: Files): number {
  return parseInt(liveSysctl(files, 'fs.file-nr') ?? '')
}

/** A unit that keeps failing has no cgroup to read, so systemd is asked. */
async function unitTasks(host: Host, unit: string, failures: Failures): Promise<Limit[]> {
  const refusal = refusalIn(failures.get(unit) ?? [], REFUSALS.threads)
  const given = refusal && Number((await showUnit(host, `${unit}.service`)).TasksMax)
  if (given && given < FEW_TASKS) return [{ setting: LIMITS.unitTasks, unit, used: given, max: given, refusal }]
  const [used, max] = ['current', 'max'].map((name) => Number(ofCgroup(host.files, unit, `pids.${name}`)))
  return max! > 0 ? [{ setting: LIMITS.unitTasks, unit, used: used!, max: max! }] : []
}

/** A shim stays in the cgroup of the runtime that has started it. */
function unitFiles(files: Files, unit: string): Limit[] {
  const read = (pid: string, name: string) => orUndefined(() => files.readText(`/proc/${pid}/${name}`)) ?? ''
  const pids = ofCgroup(files, unit, 'cgroup.procs')?.match(/\d+/g) ?? []
  const own = pids.find((pid) => !/^$|shim|conmon/.test(read(pid, 'comm')))
  const max = own && Number(/^Max open files\s+(\d+)/m.exec(read(own, 'limits'))?.[1])
  return max ? [{ setting: LIMITS.unitFiles, unit, used: files.list(`/proc/${own}/fd`).length, max }] : []
}

function ofCgroup(files: Files, unit: string, name: string): string | undefined {
  const path = (top: string) => `${top}/system.slice/${unit}.service/${name}`
  return files.readText(path('/sys/fs/cgroup')) ?? files.readText(path('/sys/fs/cgroup/pids'))
}

function refusalIn(lines: string[], pattern: RegExp): string | undefined {
  return lines.findLast((line) => pattern.test(line))?.slice(-LONGEST_LINE)
}
