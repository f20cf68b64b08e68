import { groupBy } from '#lib/data.ts'
import { count } from '#lib/words.ts'
import type { Outcome } from '../model/events.ts'
import { changeLines, hashOf, type ShownDiffs } from './changes.ts'
import { blockers } from './model/status.ts'
import { underHead, unknownLine } from './outcome.ts'
import { bold, indent, styled, type Line } from './text.ts'

/** What the operator is about to agree to. No host is left unnamed. */
export function planLines(steps: Outcome[]): Line[] {
  if (steps.length === 0) return [[], [bold('Plan: '), 'nothing to change'], []]
  const changes = steps.flatMap((step) => step.changes)
  const hosts = new Set(steps.map(({ host }) => host))
  const irreversible = changes.filter((change) => change.irreversible).length
  const unknown = steps.filter((step) => step.unknown).length
  const blocked = steps.filter((step) => blockers(step).length > 0).length
  const [shown, diffHosts] = [new Map<string, string>(), hostsByDiff(steps)]
  const cautions = [
    ...(blocked > 0
      ? [`${count(blocked, 'drain')} would wait for a disruption budget, and fail unless it makes room.`]
      : []),
    ...(irreversible > 0 ? [`${count(irreversible, 'change')} cannot be rolled back.`] : []),
    ...(unknown > 0 ? [`${count(unknown, 'step')} could not be previewed, and may change more.`] : []),
  ]
  return [
    [],
    [bold('Plan: '), `${count(changes.length, 'change')} on ${count(hosts.size, 'host')}`],
    ...indent(consecutiveTasks(steps).flatMap((task) => taskLines(task, shown, diffHosts))),
    ...cautions.map((text) => [styled('magenta', `! ${text}`)]),
    [],
  ]
}

/** A serial play comes back to a task for each batch, and the plan keeps that order. */
function consecutiveTasks(steps: Outcome[]): Outcome[][] {
  const tasks: Outcome[][] = []
  for (const step of steps) {
    if (tasks.at(-1)?.[0]!.task === step.task) tasks.at(-1)!.push(step)
    else tasks.push([step])
  }
  return tasks
}

function hostsByDiff(steps: Outcome[]): Map<string, Set<string>> {
  const hosts = new Map<string, Set<string>>()
  for (const { host, changes } of steps) {
    for (const hash of changes.flatMap(({ diff }) => (diff ? hashOf(diff) : [])))
      hosts.set(hash, (hosts.get(hash) ?? new Set<string>()).add(host))
  }
  return hosts
}

function taskLines(steps: Outcome[], shown: ShownDiffs, diffHosts: Map<string, Set<string>>): Line[] {
  // A loop has a step for each item.
  const hosts = groupBy(steps, ({ host }) => host).map((own) => ({
    host: own[0]!.host,
    changes: own.flatMap(({ changes }) => changes),
    unknowns: [...new Set(own.flatMap(({ unknown }) => unknown ?? []))],
    blocked: own.flatMap(blockers),
  }))
  hosts.sort((a, b) => a.host.localeCompare(b.host, 'en', { numeric: true }))
  const likeness = ({ changes, unknowns, blocked }: (typeof hosts)[number]) =>
    JSON.stringify([changes.map(({ diff, ...rest }) => [rest, diff && hashOf(diff)]), unknowns, blocked])
  const lines = groupBy(hosts, likeness).flatMap((alike) => {
    const { host, changes, unknowns, blocked } = alike[0]!
    const names = new Set(alike.map((entry) => entry.host))
    const othersWith = (hash: string) => [...diffHosts.get(hash)!].filter((name) => !names.has(name))
    const blocks = blocked.map((reason) => [styled('magenta', '[blocked] '), reason])
    const details = [...changeLines(changes, host, shown, othersWith), ...blocks, ...unknowns.map(unknownLine)]
    return underHead([bold([...names].join(', '))], details)
  })
  return [[styled('yellow', '~ '), steps[0]!.task], ...indent(lines, '    ')]
}
