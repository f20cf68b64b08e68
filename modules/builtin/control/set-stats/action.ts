import type { Action } from '#controller/run/executor/action.ts'
import { isDict } from '#lib/data.ts'
import { formatValue } from '../format.ts'
import { merge } from '../merge.ts'
import type * as specs from './spec.ts'

/** For each run, the figures by host and name. */
const figuresOfRuns = new WeakMap<object, Map<string, unknown>>()

export const setStats: Action<typeof specs.setStats> = ({ data, per_host, aggregate }, { run, host }) => {
  const figures = figuresOfRuns.get(run) ?? new Map<string, unknown>()
  figuresOfRuns.set(run, figures)
  const lines = Object.entries(data).map(([name, value]) => {
    const key = JSON.stringify([per_host && host, name])
    figures.set(key, aggregate && figures.has(key) ? sum(figures.get(key), value) : value)
    return `${name}: ${formatValue(figures.get(key))}`
  })
  return { result: { ansible_stats: { data, per_host, aggregate } }, message: lines.join('\n') }
}

/** A value of another type is left out. */
function sum(earlier: unknown, added: unknown): unknown {
  const [first, second]: unknown[] = [earlier?.valueOf(), added?.valueOf()]
  if (typeof first === 'number' && typeof second === 'number') return first + second
  if (typeof first === 'string' && typeof second === 'string') return first + second
  if (Array.isArray(first) && Array.isArray(second)) return first.concat(second)
  return isDict(first) && isDict(second) ? merge(first, second) : earlier
}
