import type { Dict } from '../../protocol/data.ts'
import { NodemendError } from '../../protocol/errors.ts'
import type { Include, Node, Task } from '../playbook/model.ts'
import { falseCondition, flagOf, textOf } from './keywords.ts'
import { roundsOf } from './loops.ts'
import { mayNotBeNotified } from './notifications.ts'
import { count, type Frame, type HostState, type Run } from './state.ts'
import { announce, conclude, haltIfNeeded } from './tasks.ts'
import { taskScope } from './variables.ts'
import { failure, nothing, skipped, type Verdict } from './verdict.ts'

interface Inclusion {
  nodes: Node[]
  vars: Dict
  /** Its place in the loop, whose order each host must keep. */
  round: number
  hosts: HostState[]
}

const includedByRun = new WeakMap<Run, Set<Node[]>>()

/** What the run's includes have loaded so far. */
export function includedNodes(run: Run): Node[] {
  return [...(includedByRun.get(run) ?? [])].flat()
}

/** What each host includes. Hosts that take the same file with the same item go through it together. */
export function planInclude(include: Include, given: HostState[], frame: Frame): Inclusion[] {
  const hosts = flagOf(include.keywords.runOnce, taskScope(frame, given[0]!.name, include), 'run_once')
    ? given.slice(0, 1)
    : given
  const name = announce(include, hosts, frame)
  const task: Task = { ...include, type: 'task', spec: { name: 'include', about: '', args: {} }, args: {} }
  const inclusions = new Map<string, Inclusion>()
  for (const host of hosts) {
    const started = Date.now()
    let verdict: Verdict
    try {
      const chosen = choose(include, host, frame)
      for (const [key, inclusion] of chosen) {
        if (!inclusions.has(key)) inclusions.set(key, { ...inclusion, hosts: [] })
        inclusions.get(key)!.hosts.push(host)
      }
      // Ansible counts each included file.
      for (let extra = 1; extra < chosen.length; extra++) count(host, 'ok')
      verdict = chosen.length > 0 ? { ...nothing(), status: 'ok', result: { changed: false } } : skipped(undefined)
    } catch (error) {
      verdict = failure(error, include)
    }
    conclude(verdict, { frame, task, name, order: 0, audience: [] }, host, started)
  }
  haltIfNeeded(include, hosts, frame)
  return [...inclusions.values()].sort((a, b) => a.round - b.round)
}

function choose(include: Include, host: HostState, frame: Frame): [key: string, Omit<Inclusion, 'hosts'>][] {
  const { run, handlers, exported } = frame.batch
  const scope = taskScope(frame, host.name, include)
  const { loop } = include
  const rounds = loop ? (roundsOf({ ...include, loop }, scope) ?? []) : [{}]
  return rounds.flatMap((vars, index): [string, Omit<Inclusion, 'hosts'>][] => {
    const itemScope = scope.with({ values: vars, templated: false })
    if (falseCondition(include.keywords, itemScope)) return []
    const mayNotRun = mayNotBeNotified(host, include)
    if (mayNotRun) throw new NodemendError('unknown-value', mayNotRun)
    const target = textOf(include.target, itemScope) ?? ''
    const loaded = include.load(target)
    includedByRun.set(run, (includedByRun.get(run) ?? new Set<Node[]>()).add(loaded.nodes))
    handlers.push(...loaded.handlers.filter((handler) => !handlers.includes(handler)))
    if (loaded.exported && !exported.includes(loaded.exported)) exported.push(loaded.exported)
    return [[JSON.stringify([index, target, vars]), { nodes: loaded.nodes, vars, round: index }]]
  })
}
