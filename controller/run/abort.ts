import { randomUUID } from 'node:crypto'
import { toErrorData } from '../../protocol/errors.ts'
import type { AbortRequest } from '../../protocol/messages.ts'
import { isRunning, lockHolder, signalProcess } from '../../protocol/pid-lock.ts'
import { pause } from '../../protocol/stopping.ts'
import type { Emit, Leftover } from '../events.ts'
import type { Inventory } from '../inventory/index.ts'
import { mask } from '../secrets.ts'
import { Checkpoint } from './checkpoint.ts'
import { Fleet, inParallel } from './fleet.ts'
import { runPath, type RunRecord } from './history.ts'
import { readsAsRoot } from './keywords.ts'
import type { Link } from './link.ts'
import { rememberSecretsOf } from './masking.ts'
import type { Operator, RunSettings } from './options.ts'
import { isLostHost } from './perform.ts'
import { exitStatus } from './proceedings.ts'
import { checkedAbortReply } from './replies.ts'
import { linkToJournal } from './route.ts'
import { emptyRecap } from './state.ts'
import { hostScope } from './variables.ts'

/** In which a command in hand may finish. */
const GRACE_SECONDS = 5
/** For a controller to end its commands and clean up. */
const CLEAN_UP_SECONDS = 15
const API_PATIENCE_SECONDS = 3

interface Given {
  inventory: Inventory
  settings: RunSettings
  operator: Operator
}

/** Presses Ctrl-C for the process that works on the run, and again if that is not enough. False if there is none. */
export async function stopController(id: string, { emit, interrupt }: Operator): Promise<boolean> {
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
  given: Given,
): Promise<number> {
  const { settings, operator } = given
  rememberSecretsOf(settings)
  const emit: Emit = (event) => operator.emit(mask(event))
  const fleet = new Fleet({ id: randomUUID(), playbook: 'abort' }, settings, { emit, ask: operator.ask })
  fleet.obey(operator)
  const links = record
    ? [...new Checkpoint(id).touched.values()].map((touched) => linkToJournal({ ...given, fleet }, touched))
    : given.inventory.hostNames.map((host) => {
        const scope = hostScope(given, host)
        return fleet.linkTo(fleet.targetOf(host, scope), readsAsRoot(scope))
      })
  const controller: AbortRequest['controller'] = !record
    ? 'elsewhere'
    : lockHolder(runPath(id, 'lock'))
      ? 'running'
      : 'gone'
  const cleared: Leftover[] = []
  const left: Leftover[] =
    controller === 'running' ? [{ host: 'localhost', what: 'the run itself, which is still stopping' }] : []
  const recap = emptyRecap()
  const answered: Link[] = []
  let busy = controller === 'running'
  await inParallel(links, settings.forks, async (link) => {
    const host = link.target.name
    try {
      const request = { run: link.header, target: id, controller, grace: GRACE_SECONDS }
      const reply = checkedAbortReply(await link.request('abort', request))
      cleared.push(...reply.cleared.map((what) => ({ host, what })))
      left.push(...reply.left.map((what) => ({ host, what })))
      for (const message of reply.warnings ?? []) emit({ type: 'warning', host, message })
      recap.failed += reply.left.length
      busy ||= Boolean(reply.busy)
      answered.push(link)
    } catch (thrown) {
      const error = toErrorData(thrown)
      recap[isLostHost(error) ? 'unreachable' : 'failed']++
      emit({ type: 'error', host, error })
      left.push({ host, what: 'whatever the run left there, since the host could not be asked' })
    }
  })
  // While a step goes on, the lock is what keeps others from disrupting the cluster too.
  if (!busy) cleared.push(...(await releaseClusterLock(id, answered)))
  fleet.close()
  emit({ type: 'aborted', run: id, stopped, cleared, left })
  return busy ? 1 : exitStatus([recap])
}

/** Where no API server answers, the lock runs out by itself. */
async function releaseClusterLock(run: string, links: Link[]): Promise<Leftover[]> {
  const module = 'release_lock'
  const step = { key: module, name: module, order: 0, block: module }
  for (const link of links) {
    if (!(await link.info().catch(() => undefined))?.controlPlane) continue
    const request = {
      run: link.header,
      step,
      module,
      args: { run, patience: API_PATIENCE_SECONDS },
      user: link.asRoot ? 'root' : undefined,
    }
    const reply = await link.task({ ...request, mode: 'peek' }, new Map(), {}).catch(() => undefined)
    if (reply && !reply.error)
      return reply.result.released ? [{ host: link.target.name, what: "the cluster's lock" }] : []
  }
  return []
}
