// `nodemend agent status` and `nodemend agent uninstall`.
import { shellQuote } from '#lib/data.ts'
import { NodemendError } from '#lib/errors.ts'
import type { Target } from '../config/target.ts'
import { sh } from '../shell/script.ts'
import { excerpt, type Exec } from '../shell/shell.ts'
import { IS_OUR_FOLDER, locateState, parseReport } from './state-folder.ts'

export interface AgentStatus {
  folder: string
  /** File names. There is no agent on the host if this is empty. */
  agents: string[]
  /** File names, or the path of the host's own Node. */
  runtimes: string[]
  bytes: number
  locked: boolean
  finishedRuns: string[]
  unfinishedRuns: string[]
  etcdCopies: string[]
}

export interface Uninstalled {
  folder: string
  /** Relative to the folder. */
  removed: string[]
  kept: string[]
}

type Report = ReturnType<typeof parseReport>

const INSPECT = sh`
  echo "folder $dir"
  [ -d "$dir" ] && ${IS_OUR_FOLDER} || exit 0
  cd "$dir" || exit
  echo "physical $(pwd -P)"
  echo "size $(du -skx . | cut -f 1)"
  for path in * agent/*.cjs runtime/* etcd/* lock/*; do [ -e "$path" -o -L "$path" ] && echo "path $path"; done
  [ -L runtime/node-host ] && echo "node $(readlink runtime/node-host)"
  [ -L runs ] || for run in runs/*; do
    if [ -e "$run/finished" ]; then echo "finished $run"; elif [ -d "$run" ]; then echo "unfinished $run"; fi
  done
  [ -f /proc/self/mountinfo ] && cut -d " " -f 5 /proc/self/mountinfo | sed "s/^/mount /"
  for pid in $(cat lock/[0-9]* 2>/dev/null | grep -o '"pid":[0-9]*' | cut -d : -f 2); do
    if [ -d /proc/self ]; then
      stat=$(cat "/proc/$pid/stat" 2>/dev/null) && set -- ${'${stat##*) }'} && [ "$1" != Z ] &&
        grep -qF "$pid,\"birth\":\"$(cat /proc/sys/kernel/random/boot_id) ${'${20}'}\"" lock/[0-9]*
    else kill -0 "$pid" 2>/dev/null
    fi && echo "holder $pid"
  done
  exit 0`

type Executing = { exec: Exec }

/** Reads only, and needs neither the agent nor a runtime. */
export async function agentStatus(connection: Executing, target: Target, asRoot: boolean): Promise<AgentStatus> {
  const report = await runInState(connection, target, asRoot, INSPECT)
  return {
    folder: report('folder')[0] ?? '',
    agents: namesIn('agent', report('path')),
    runtimes: namesIn('runtime', report('path')).map((name) => (name === 'node-host' && report('node')[0]) || name),
    bytes: Number(report('size')[0] ?? 0) * 1024,
    locked: report('holder').length > 0,
    finishedRuns: namesIn('runs', report('finished')),
    unfinishedRuns: namesIn('runs', report('unfinished')),
    etcdCopies: namesIn('etcd', report('path')),
  }
}

/** Spares etcd copies, backups, the repairs' notes (a reset node's keys are there) and what an unfinished run needs. */
export async function uninstallAgent(connection: Executing, target: Target, asRoot: boolean): Promise<Uninstalled> {
  const report = await runInState(connection, target, asRoot, INSPECT)
  const folder = report('folder')[0] ?? ''
  const [holder] = report('holder')
  if (holder) {
    throw new NodemendError('locked', `A run is using ${folder} (process ${excerpt(holder)}).`, {
      hint: 'Wait for it to end.',
    })
  }
  const present = report('path').filter((path) => !path.includes('/'))
  const unfinished = report('unfinished')
  const unneeded = ['agent', 'runtime', 'lock', ...(unfinished.length > 0 ? [] : ['runs', 'pending.json'])]
  const finished = unfinished.length > 0 ? report('finished') : []
  const removed = [...unneeded.filter((name) => present.includes(name)), ...finished]
  const kept = present
    .filter((name) => !removed.includes(name))
    .flatMap((name) => (name === 'runs' ? unfinished : name))
  if (removed.length === 0) return { folder, removed, kept }

  refuseMounts(report, removed)
  // Each taking of the lock makes a new file, so an unchanged list means that nobody took it meanwhile.
  const locks = namesIn('lock', report('path')).map((name) => `lock/${name}`)
  const script = sh`
    cd "$dir" || exit
    [ "$(echo lock/*)" = ${shellQuote(locks.join(' ') || 'lock/*')} ] || { echo "a run has just begun" >&2; exit 1; }
    for path in ${removed.map((path) => shellQuote(`./${path}`)).join(' ')}; do
      find "$path" -xdev ! -type d -exec rm -f {} + || exit
      [ ! -d "$path" ] || find "$path" -xdev -depth -type d -exec rmdir {} + || exit
    done
    cd / && rmdir "$dir" 2>/dev/null
    exit 0`
  await runInState(connection, target, asRoot, script)
  return { folder, removed, kept }
}

function refuseMounts(report: Report, paths: string[]): void {
  const prefixes = paths.map((path) => `${report('physical')[0]}/${path}/`)
  const unescape = (path: string) =>
    path.replace(/\\(\d{3})/g, (_, octal: string) => String.fromCharCode(parseInt(octal, 8)))
  const mount = report('mount')
    .map(unescape)
    .find((point) => prefixes.some((prefix) => `${point}/`.startsWith(prefix)))
  if (mount === undefined) return
  throw new NodemendError('mount-in-the-way', `${excerpt(mount)} is a mount point, so nothing was removed.`, {
    hint: 'Unmount it and run again.',
  })
}

async function runInState(connection: Executing, target: Target, asRoot: boolean, script: string): Promise<Report> {
  const options = { user: asRoot ? 'root' : undefined, unlessOwnerOf: target.root, posix: true }
  const { rc, stdout, stderr } = await connection.exec(`${locateState(target, asRoot)}; ${script}`, options)
  if (rc === 0) return parseReport(stdout)
  throw new NodemendError('task-failed', `The agent’s folder could not be read or cleared: ${excerpt(stderr)}`, {
    hint: 'Try again, with -b if the folder belongs to root.',
  })
}

function namesIn(folder: string, paths: string[]): string[] {
  return paths.filter((path) => path.startsWith(`${folder}/`)).map((path) => path.slice(folder.length + 1))
}
