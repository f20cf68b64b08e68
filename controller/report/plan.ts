import type { Outcome } from '../events.ts'
import { changeLines, type ShownDiffs } from './changes.ts'
import { blockers, underHead, unknownLine } from './outcome.ts'
import { bold, count, groupBy, indent, styled, type Line } from './text.ts'

/** What the operator is about to agree to. No host is left unnamed. */
export function planLines(steps: Outcome[]): Line[] {
  if (steps.length === 0) return [[], [bold('Plan: '), 'nothing to change'], []]
  const changes = steps.flatMap((step) => step.changes)
  const hosts = new Set(steps.map(({ host }) => host))
  const irreversible = changes.filter((change) => change.irreversible).length
  const unknown = steps.filter((step) => step.unknown).length
  const blocked = steps.filter((step) => blockers(step).length > 0).length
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
    ...indent(consecutiveTasks(steps).flatMap(taskLines)),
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

function taskLines(steps: Outcome[]): Line[] {
  const shown: ShownDiffs = new Map()
  // A loop has a step for each item.
  const hosts = groupBy(steps, ({ host }) => host).map((own) => ({
    host: own[0]!.host,
    changes: own.flatMap(({ changes }) => changes),
    unknowns: [...new Set(own.flatMap(({ unknown }) => unknown ?? []))],
    blocked: own.flatMap(blockers),
  }))
  hosts.sort((a, b) => a.host.localeCompare(b.host, 'en', { numeric: true }))
  const lines = groupBy(hosts, ({ host: _host, ...rest }) => JSON.stringify(rest)).flatMap((alike) => {
    const { host, changes, unknowns, blocked } = alike[0]!
    const names = alike.map((entry) => entry.host).join(', ')
    const blocks = blocked.map((reason) => [styled('magenta', '[blocked] '), reason])
    return underHead([bold(names)], [...changeLines(changes, host, shown), ...blocks, ...unknowns.map(unknownLine)])
  })
  return [[styled('yellow', '~ '), steps[0]!.task], ...indent(lines, '    ')]
}
