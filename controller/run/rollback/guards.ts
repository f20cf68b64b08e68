import type { ChangeReport } from '../../../protocol/change.ts'
import { NodemendError } from '../../../protocol/errors.ts'
import { SPECS } from '../../../protocol/modules/index.ts'
import { didYouMean } from '../../../protocol/suggest.ts'
import { Verbatim } from '../../files/verbatim.ts'
import { NO_KEYWORDS } from '../../playbook/keywords.ts'
import type { Play, Task } from '../../playbook/model.ts'
import { groupBy } from '../../report/text.ts'
import { toText } from '../../template/index.ts'
import type { Guard } from '../batch-log.ts'
import { openHoldings } from '../holdings.ts'
import type { RunSettings } from '../options.ts'
import { newBatch } from '../plays.ts'
import { hostState, isStopping, isWell, type Frame, type Run } from '../state.ts'
import { runTask } from '../tasks.ts'
import type { Stage } from './stages.ts'

const WITHOUT = 'nodemend_rollback_without'
/** A variable that holds the guard, so that its name and arguments stay text. */
const GUARD = 'nodemend_guard'
/** These concern the whole batch, whichever of its hosts ran them. */
const FOR_ALL = ['cluster_lock', 'maintenance_window']
const PLACE = { file: 'the run that is rolled back' }
const PLAY: Play = {
  name: 'rollback',
  place: PLACE,
  dir: '.',
  hosts: [],
  vars: {},
  varsFiles: [],
  roleDefaults: {},
  roleVars: {},
  sections: [],
  handlers: [],
}

/** The modules that the operator has asked to do without. */
export function leftOutBy({ extraVars }: RunSettings): string[] {
  const names = [extraVars[WITHOUT] ?? []].flat().flatMap((each) => toText(each).match(/[^,\s]+/g) ?? [])
  const known = [...SPECS.values()].filter(({ guard }) => guard).map(({ name }) => name)
  const unknown = names.find((name) => !known.includes(name))
  if (unknown === undefined) return names
  throw new NodemendError('usage', `${WITHOUT} names ${unknown}, which no rollback repeats`, {
    hint: didYouMean(unknown, known),
  })
}

/** Does `work` behind the gates and drains of the stage's batch, and then its waits. Gives whether all went well. */
export async function behindGuards(stage: Stage, run: Run, work: () => Promise<boolean>): Promise<boolean> {
  const guards = guardsOf(stage, leftOutBy(run.settings))
  if (guards.length === 0) return work()
  const hosts = [...new Set(guards.map(({ host }) => host))].map((name) => hostState(run, name))
  const { holdings, release } = openHoldings(run, PLACE, hosts)
  const frame: Frame = { batch: newBatch(run, PLAY, hosts, hosts), rescuable: false, vars: [], roles: [], holdings }
  const [gates, waits] = [guards.filter(({ before }) => before), guards.filter(({ before }) => !before)]
  try {
    if (!(await runGuards(gates, frame))) return false
    const worked = await work()
    if (run.preview) return worked
    for (const name of [...stage.hosts, ...hosts.map((host) => host.name)]) hostState(run, name).restored = Date.now()
    // After a failure, this is the one that keeps a broken node cordoned.
    return (await runGuards(worked ? waits : waits.filter(({ module }) => module === 'wait_for_node'), frame)) && worked
  } finally {
    await release()
  }
}

function guardsOf({ batch, hosts, rounds }: Stage, leftOut: string[]): Guard[] {
  const [members, worked] = [new Set(batch.hosts), new Set(hosts)]
  // Work that was delegated may have been for any of them.
  const isForAll = hosts.length === 0 || hosts.some((host) => !members.has(host))
  const own = batch.guards.filter(({ host, module }) => isForAll || worked.has(host) || FOR_ALL.includes(module))
  // The run may have broken off before it came to its wait.
  const awaited = new Set(own.flatMap(({ module, args }) => (module === 'wait_for_node' ? [args.node] : [])))
  const implied = own
    .filter(({ module, args }) => module === 'drain' && !awaited.has(args.node))
    .map((drain) => ({
      ...drain,
      module: 'wait_for_node',
      name: 'Wait for the node',
      args: { node: drain.args.node },
      before: false,
    }))
  const changes = rounds.flat().flatMap((move) => move.changes)
  const kept = [...own, ...implied].filter(
    (guard) => !leftOut.includes(guard.module) && !awaitsWhatIsUndone(guard, changes),
  )
  return groupBy(kept, ({ module, host, args, keywords }) =>
    JSON.stringify([module, host, args, keywords.delegateTo]),
  ).map(([first]) => first!)
}

/** A file that the run made, or the port of a service that it started, is not going to come. */
function awaitsWhatIsUndone({ module, args: { path, port } }: Guard, changes: ChangeReport[]): boolean {
  if (module !== 'wait_for') return false
  return changes.some(({ kind, summary }) =>
    port ? kind === 'unit' && summary.startsWith('stop ') : summary === `remove ${String(path)}`,
  )
}

/** Each task on its hosts at once, as in the run. */
async function runGuards(guards: Guard[], frame: Frame): Promise<boolean> {
  const { run } = frame.batch
  const turns = new Map<string, number>()
  const tasks = groupBy(guards, ({ module, name, keywords, host }) => {
    const task = JSON.stringify([module, name, keywords])
    turns.set(task + host, (turns.get(task + host) ?? 0) + 1)
    return `${task} ${turns.get(task + host)}`
  })
  for (const alike of tasks) {
    const { module, name, keywords } = alike[0]!
    const hosts = alike.map(({ host, args }) => {
      const state = hostState(run, host)
      state.set[GUARD] = { name, args }
      return state
    })
    const task: Task = {
      type: 'task',
      name: `{{ ${GUARD}.name }}`,
      place: PLACE,
      keywords: {
        ...NO_KEYWORDS,
        ...Object.fromEntries(Object.entries(keywords).map(([key, value]) => [key, asItIs(value)])),
      },
      spec: SPECS.get(module)!,
      args: {},
      argsTemplate: `{{ ${GUARD}.args }}`,
      listen: [],
    }
    await runTask(task, hosts, frame)
    if (isStopping(run)) return false
    if (hosts.every(isWell)) continue
    run.emit({
      type: 'warning',
      message: `If this step cannot pass, add \`-e ${WITHOUT}=${module}\` to roll back without it.`,
    })
    return false
  }
  return true
}

function asItIs(value: unknown): unknown {
  return typeof value === 'string' ? new Verbatim(() => value) : value
}
