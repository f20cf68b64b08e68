import { isLostHost, toErrorData } from '#lib/errors.ts'
import { inParallel } from '#lib/parallel.ts'
import { isRunning, lockHolder, signalProcess } from '#lib/pid-lock.ts'
import { pause } from '#lib/stopping.ts'
import type { AbortRequest } from '#protocol/messages.ts'
import type { AgentClient } from '../agents/client.ts'
import { releaseLockFiles } from '../agents/lock-file.ts'
import type { Leftover } from '../model/events.ts'
import type { UserIO } from '../model/options.ts'
import { specWith } from '../playbook/modules.ts'
import { Checkpoint } from '../store/checkpoint.ts'
import { runPath, type RunRecord } from '../store/history.ts'
import { clientForJournal } from './executor/route.ts'
import { emptyRecap, type RunInput } from './executor/state.ts'
import { hostScope } from './executor/variables.ts'
import { rememberSecretsOf } from './masking.ts'
import { openAgents } from './read-hosts.ts'
import { exitStatus } from './session.ts'

/** In which a command in hand may finish. */
const GRACE_SECONDS = 5
/** For a controller to end its commands and clean up. */
const CLEAN_UP_SECONDS = 15
const API_PATIENCE_SECONDS = 3

/** Presses Ctrl-C for the process that works on the run, and again if that is not enough. False if there is none. */
export async function stopController(id: string, { emit, interrupt }: UserIO): Promise<boolean> {
  const controller = lockHolder(runPath(id, 'lock'))?.processes[0]
  if (!controller) return false
  for (const seconds of [GRACE_SECONDS, CLEAN_UP_SECONDS]) {
    if (!isRunning(controller)) break
    signalProcess(controller.pid, 'SIGTERM')
    // It may have been suspended with Ctrl-Z.
    signalProcess(controller.pid, 'SIGCONT')
    const deadline = Date.now() + seconds * 1000
    emit({ type: 'progress', host: 'localhost', text: `waiting for process ${controller.pid} to stop`, deadline })
    while (isRunning(controller) && Date.now() < deadline) await pause(50, interrupt)
  }
  return true
}

/** Clears the hosts of what a run has left there. Without its record, every host of the inventory is asked. */
export async function clearHosts(
  { id, record, stopped }: { id: string; record: RunRecord | undefined; stopped: boolean },
  given: RunInput,
): Promise<number> {
  const { settings, io } = given
  rememberSecretsOf(settings)
  const { emit, pool, clientIn } = openAgents('abort', given)
  pool.forwardInterrupts(io)
  const clientOf = (host: string) => clientIn(host, hostScope(given, host))
  const clients = record
    ? [...new Checkpoint(id).touched.values()].map((touched) => clientForJournal({ ...given, pool }, touched))
    : given.inventory.hostNames.map(clientOf)
  const controller: AbortRequest['controller'] = !record
    ? 'elsewhere'
    : lockHolder(runPath(id, 'lock'))
      ? 'running'
      : 'gone'
  const cleared: Leftover[] = []
  const left: Leftover[] =
    controller === 'running' ? [{ host: 'localhost', what: 'the run itself, which is still stopping' }] : []
  const recap = emptyRecap()
  const answered: AgentClient[] = []
  let busy = controller === 'running'
  await inParallel(clients, settings.forks, async (client) => {
    const host = client.target.name
    try {
      const request = { run: client.header, target: id, controller, grace: GRACE_SECONDS }
      const reply = await client.request('abort', request)
      cleared.push(...reply.cleared.map((what) => ({ host, what })))
      left.push(...reply.left.map((what) => ({ host, what })))
      for (const message of reply.warnings ?? []) emit({ type: 'warning', host, message })
      recap.failed += reply.left.length
      busy ||= Boolean(reply.busy)
      answered.push(client)
    } catch (thrown) {
      const error = toErrorData(thrown)
      recap[isLostHost(error) ? 'unreachable' : 'failed']++
      emit({ type: 'error', host, error })
      left.push({ host, what: 'whatever the run left there, since the host could not be asked' })
    }
  })
  // While a step goes on, the lock is what keeps others from disrupting the cluster too.
  if (!busy) {
    const lease = await releaseClusterLock(id, answered)
    const files = await releaseLockFiles(id, answered, (host) =>
      given.inventory.hostNames.includes(host) ? clientOf(host) : undefined,
    )
    cleared.push(
      ...(lease.length > 0 ? lease : files.slice(0, 1).map((host) => ({ host, what: "the cluster's lock" }))),
    )
  }
  pool.close()
  emit({ type: 'aborted', run: id, stopped, cleared, left })
  return busy ? 1 : exitStatus([recap])
}

/** Where no API server answers, the lock runs out by itself. */
async function releaseClusterLock(run: string, clients: AgentClient[]): Promise<Leftover[]> {
  const module = specWith('unlock').unlock!.name
  const step = { key: module, name: module, order: 0, block: module }
  for (const client of clients) {
    if (!(await client.info().catch(() => undefined))?.controlPlane) continue
    const request = {
      run: client.header,
      step,
      module,
      args: { run, patience: API_PATIENCE_SECONDS },
      user: client.asRoot ? 'root' : undefined,
    }
    const reply = await client.task({ ...request, mode: 'unjournaled', unqueued: true }, {}, {}).catch(() => undefined)
    if (reply && !reply.error)
      return reply.result.released ? [{ host: client.target.name, what: "the cluster's lock" }] : []
  }
  return []
}
