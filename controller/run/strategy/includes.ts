import type { Dict } from '#lib/data.ts'
import { NodemendError } from '#lib/errors.ts'
import { INCLUDE } from '../../playbook/inclusion-specs.ts'
import type { Include, PlayItem, Task } from '../../playbook/model.ts'
import { failure, nothing, skipped, type HostResult } from '../executor/host-result.ts'
import { breaksOff, falseCondition, flagOf, textOf } from '../executor/keywords.ts'
import { roundsOf } from '../executor/loops.ts'
import { mayNotBeNotified } from '../executor/notifications.ts'
import { count, type BlockContext, type HostState, type Run } from '../executor/state.ts'
import { taskScope } from '../executor/variables.ts'
import { announce, haltIfNeeded, recordResult } from './tasks.ts'

interface Inclusion {
  nodes: PlayItem[]
  vars: Dict
  /** Its place in the loop, whose order each host must keep. */
  round: number
  hosts: HostState[]
}

const includedByRun = new WeakMap<Run, Set<PlayItem[]>>()

/** What the run's includes have loaded so far. */
export function includedNodes(run: Run): PlayItem[] {
  return [...(includedByRun.get(run) ?? [])].flat()
}

/** What each host includes. Hosts that take the same file with the same item go through it together. */
export function planInclude(include: Include, given: HostState[], block: BlockContext): Inclusion[] {
  const hosts = flagOf(include.keywords.runOnce, taskScope(block, given[0]!.name, include), 'run_once')
    ? given.slice(0, 1)
    : given
  const name = announce(include, hosts, block)
  const task: Task = { ...include, type: 'task', spec: INCLUDE, args: {} }
  const inclusions = new Map<string, Inclusion>()
  for (const host of hosts) {
    const started = Date.now()
    let hostResult: HostResult
    try {
      const chosen = choose(include, host, block)
      for (const [key, inclusion] of chosen) {
        if (!inclusions.has(key)) inclusions.set(key, { ...inclusion, hosts: [] })
        inclusions.get(key)!.hosts.push(host)
      }
      // Ansible counts each included file.
      for (let extra = 1; extra < chosen.length; extra++) count(host, 'ok')
      hostResult = chosen.length > 0 ? { ...nothing(), status: 'ok', result: { changed: false } } : skipped(undefined)
    } catch (error) {
      hostResult = failure(error, include)
    }
    recordResult(hostResult, { block, task, name, order: 0, host, otherHosts: [] }, started)
  }
  haltIfNeeded(include, hosts, block)
  return [...inclusions.values()].sort((a, b) => a.round - b.round)
}

function choose(include: Include, host: HostState, block: BlockContext): [key: string, Omit<Inclusion, 'hosts'>][] {
  const { run, handlers, exported } = block.batch
  const scope = taskScope(block, host.name, include)
  const { loop } = include
  const rounds = loop ? (roundsOf({ ...include, loop }, scope) ?? []) : [{}]
  const last = loop ? rounds.findIndex((values) => breaksOff(loop, scope.with({ values, templated: false }))) : -1
  return (last < 0 ? rounds : rounds.slice(0, last + 1)).flatMap(
    (vars, index): [string, Omit<Inclusion, 'hosts'>][] => {
      const itemScope = scope.with({ values: vars, templated: false })
      if (falseCondition(include.keywords, itemScope)) return []
      const mayNotRun = mayNotBeNotified(host, include)
      if (mayNotRun) throw new NodemendError('unknown-value', mayNotRun)
      const target = textOf(include.target, itemScope) ?? ''
      const loaded = include.load(target)
      includedByRun.set(run, (includedByRun.get(run) ?? new Set<PlayItem[]>()).add(loaded.nodes))
      handlers.push(...loaded.handlers.filter((handler) => !handlers.includes(handler)))
      if (loaded.exported && !exported.includes(loaded.exported)) exported.push(loaded.exported)
      return [[JSON.stringify([index, target, vars]), { nodes: loaded.nodes, vars, round: index }]]
    },
  )
}
