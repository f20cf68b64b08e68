import { join } from 'node:path'
import { groupBy } from '#lib/data.ts'
import type { Container, PodId, Sandbox } from '../api/containers.ts'
import type { Host } from '../api/host.ts'
import { LONG_RUN_MS, provenAt, type LastRun } from './run-end.ts'

export const POD_LOGS = '/var/log/pods'
/** A panic's cause is above the stacks of all its threads. */
const LOG_BYTES = 1_000_000
const RESTARTS_OF_A_LOOP = 3
/** A run that is longer than this has done its work for a while. */
const WORKING_MS = 60_000
/** The statuses of a process that was asked to stop, or made to. */
const STOPPED = [0, 137, 143]
/** kubelet waits this long before the first restart, and twice as long each time, up to the second. */
const [FIRST_PAUSE_MS, LONGEST_PAUSE_MS] = [10_000, 300_000]

/** `instances` are those of one container, newest first. One whose pod has gone is history. */
export async function lastRunOfContainer(
  host: Host,
  instances: Container[],
  sandboxes: Sandbox[],
): Promise<LastRun | undefined> {
  const sandbox = sandboxes.find(({ id, ready }) => ready && id === instances[0]?.sandboxId)
  const own = instances.filter(({ sandboxId }) => sandboxId === sandbox?.id)
  const failed = own.find(({ state }) => state === 'exited')
  if (!failed) return undefined
  const run = runOf(failed)
  const restarts = restartsOf(own[0]!)
  const runsAgain = own[0]!.state !== 'exited'
  const isLooping = hasCrashed(failed) && restarts >= RESTARTS_OF_A_LOOP && run.ended - run.started < LONG_RUN_MS
  if (runsAgain && (!isLooping || hasOutlived(own[0]!, failed))) return undefined
  const log = logOf(failed)
  return {
    ...run,
    lines: [...(await readContainerLog(host, log)), ...(failed.message ? [failed.message] : [])],
    log,
    end: endOf(failed),
    wasStopped: !hasCrashed(failed),
    since: failsFromTheStart(sandbox!, failed, run) ? sandbox!.created : run.ended,
    restarts,
    runsAgain,
  }
}

/** Whether one of these has replaced an instance that crashed soon after its start, and may yet do the same. */
export function mayCrashAgain(containers: Container[]): boolean {
  return groupBy(containers, ({ sandboxId, name }) => `${sandboxId} ${name}`).some(([newest, failed]) => {
    if (newest!.state === 'exited' || failed?.state !== 'exited' || !hasCrashed(failed)) return false
    const { started, ended } = runOf(failed)
    return ended - started < WORKING_MS && !hasOutlived(newest!, failed)
  })
}

function runOf({ started, finished }: Container): Pick<LastRun, 'started' | 'ended'> {
  return { started: started || finished, ended: finished }
}

function hasCrashed({ reason, exitCode }: Container): boolean {
  return reason === 'OOMKilled' || !STOPPED.includes(exitCode)
}

function hasOutlived({ started, created }: Container, failed: Container): boolean {
  return Date.now() >= provenAt(runOf(failed), started || created)
}

export function logFolderOf({ namespace, name, uid }: PodId): string {
  return join(POD_LOGS, `${namespace}_${name}_${uid}`)
}

export function logOf(container: Container): string {
  return join(logFolderOf(container.pod), container.name, `${restartsOf(container)}.log`)
}

/** The end of a log that the runtime has written, as the program's own lines. */
export async function readContainerLog(host: Host, path: string): Promise<string[]> {
  return linesInLog((await host.query(['tail', '-c', String(LOG_BYTES), path])).stdout)
}

/** The CRI's lines have a time, a stream, and `P` if the next one continues them. Docker's are JSON. */
export function linesInLog(text: string): string[] {
  const pieces = [...text.matchAll(/^\S+ std(?:out|err) ([FP]) ?(.*)|^\{"log":.*\}$/gm)].map(([line, tag, piece]) =>
    tag ? piece + (tag === 'F' ? '\n' : '') : (JSON.parse(line) as { log: string }).log,
  )
  return pieces.join('').split('\n').slice(0, -1)
}

export function restartsOf({ annotations }: Container): number {
  return Number(annotations['io.kubernetes.container.restartCount'] ?? 0)
}

function endOf({ reason, exitCode }: Container): string {
  if (reason === 'OOMKilled') return `was killed for lack of memory, with status ${exitCode}`
  return `${/^(?:StartError|ContainerCannotRun)$/.test(reason) ? 'could not be started, and ended' : 'exited'} with status ${exitCode}`
}

/** kubelet keeps one dead instance. But if runs like it and the pauses between them fill the pod's life, none went well. */
function failsFromTheStart(
  sandbox: Sandbox,
  failed: Container,
  { started, ended }: Pick<LastRun, 'started' | 'ended'>,
) {
  if (ended - started > WORKING_MS) return false
  const cycles = Array.from(
    { length: restartsOf(failed) + 1 },
    (_, index) => ended - started + Math.min(FIRST_PAUSE_MS * 2 ** index, LONGEST_PAUSE_MS),
  )
  return ended - sandbox.created < 1.5 * cycles.reduce((sum, each) => sum + each)
}
