import { groupBy } from '#lib/data.ts'
import { badUsage } from '#lib/errors.ts'
import { didYouMean } from '#lib/suggest.ts'
import { Verbatim } from '../files/verbatim.ts'
import type { RunSettings } from '../model/options.ts'
import { NO_KEYWORDS } from '../playbook/keywords.ts'
import type { Play, Task } from '../playbook/model.ts'
import { SPECS } from '../playbook/modules.ts'
import { withTopBlock } from '../run/executor/block-cleanup.ts'
import { hostState, isActive, isStopping, type BlockContext, type Run } from '../run/executor/state.ts'
import { newBatch } from '../run/strategy/new-run.ts'
import { runTask } from '../run/strategy/tasks.ts'
import type { Guard } from '../store/batch-log.ts'
import { toText } from '../template/index.ts'
import { useOf } from './batches.ts'
import type { Stage } from './stages.ts'

const WITHOUT = 'nodemend_rollback_without'
/** A variable that holds the guard, so that its name and arguments stay text. */
const GUARD = 'nodemend_guard'
const PLACE = { file: 'the run that is rolled back' }
const PLAY: Play = {
  name: 'rollback',
  place: PLACE,
  dir: '.',
  hosts: [],
  vars: {},
  varsFiles: [],
  roles: [],
  roleDefaults: {},
  roleVars: {},
  declared: [],
  prompts: [],
  sections: [],
  handlers: [],
}

/** The modules that the operator has asked to do without. */
export function leftOutBy({ extraVars }: RunSettings): string[] {
  const names = [extraVars[WITHOUT] ?? []].flat().flatMap((each) => toText(each).match(/[^,\s]+/g) ?? [])
  const known = [...SPECS.values()].filter(({ guard }) => guard && !guard({})?.undoes).map(({ name }) => name)
  const unknown = names.find((name) => !known.includes(name))
  if (unknown === undefined) return names
  throw badUsage(`${WITHOUT} names ${unknown}, which no rollback repeats`, didYouMean(unknown, known))
}

/** Does `work` behind the gates and drains of the stage's batch, and then its waits. Gives whether all went well. */
export async function behindGuards(stage: Stage, run: Run, work: () => Promise<boolean>): Promise<boolean> {
  const guards = guardsOf(stage, leftOutBy(run.settings))
  if (guards.length === 0) return work()
  const hosts = [...new Set(guards.map(({ host }) => host))].map((name) => hostState(run, name))
  const [gates, waits] = [guards.filter(({ before }) => before), guards.filter(({ before }) => !before)]
  return withTopBlock(newBatch(run, PLAY, hosts, hosts), PLACE, async (block) => {
    if (!(await runGuards(gates, block))) return false
    const worked = await work()
    if (run.preview) return worked
    for (const name of [...stage.hosts, ...hosts.map((host) => host.name)]) hostState(run, name).restored = Date.now()
    return (await runGuards(worked ? waits : waits.filter((wait) => useOf(wait).afterFailure), block)) && worked
  })
}

function guardsOf({ batch, hosts, rounds }: Stage, leftOut: string[]): Guard[] {
  const [members, worked] = [new Set(batch.hosts), new Set(hosts)]
  // Work that was delegated may have been for any of them.
  const isForAll = hosts.length === 0 || hosts.some((host) => !members.has(host))
  const own = batch.guards.filter((guard) => isForAll || worked.has(guard.host) || useOf(guard).forBatch)
  // The run may have broken off before it came to its wait.
  const implied = own.flatMap((drain) => {
    const [module, { node }] = [useOf(drain).drainsUntil?.name, drain.args]
    if (!module || own.some((wait) => wait.module === module && wait.args.node === node)) return []
    return { ...drain, module, name: 'Wait for the node', args: { node }, before: false }
  })
  const changes = rounds.flat().flatMap((action) => action.changes)
  const kept = [...own, ...implied].filter((guard) => {
    const { cancelledBy } = useOf(guard)
    return !leftOut.includes(guard.module) && !(cancelledBy && changes.some(cancelledBy))
  })
  return groupBy(kept, ({ module, host, args, keywords }) =>
    JSON.stringify([module, host, args, keywords.delegateTo]),
  ).map(([first]) => first!)
}

/** Each task on its hosts at once, as in the run. */
async function runGuards(guards: Guard[], block: BlockContext): Promise<boolean> {
  const { run } = block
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
    await runTask(task, hosts, block)
    if (isStopping(run)) return false
    if (hosts.every(isActive)) continue
    if (useOf(alike[0]!).undoes) return false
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
