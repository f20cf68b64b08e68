// Lays settings over the YAML of kubelet's or kube-proxy's configuration, and leaves the rest of its text alone.
import { isDeepStrictEqual } from 'node:util'
import { fieldAt } from '#agent/formats/fields.ts'
import { removeAt, setKey } from '#agent/formats/yaml-edit.ts'
import type { YamlValue } from '#agent/formats/yaml-write.ts'
import { parseObject } from '#agent/kubeadm/yaml-object.ts'
import { isDict, type Dict } from '#lib/data.ts'

const MILLISECONDS: Record<string, number> = { h: 3_600_000, m: 60_000, s: 1000, ms: 1 }

/** Each value that is no mapping, with the keys that lead to it. */
export function leavesOf(settings: Dict, above: string[] = []): [at: string[], value: unknown][] {
  return Object.entries(settings).flatMap(([key, value]) =>
    isDict(value) ? leavesOf(value, [...above, key]) : [[[...above, key], value] as [string[], unknown]],
  )
}

/** The settings that a configuration does not have yet. */
export function lacking(config: Dict | undefined, settings: Dict) {
  return leavesOf(settings).filter(([at, value]) => !isSameSetting(fieldAt(config, at) ?? null, value))
}

export function withConfig(text: string, settings: Dict): string {
  return lacking(parseObject<Dict>(text), settings).reduce(
    (edited, [at, value]) => (value === null ? removeAt(edited, at) : setKey(edited, at, value as YamlValue)),
    text,
  )
}

export function describeSettings(text: string, settings: Dict): string {
  const each = lacking(parseObject<Dict>(text), settings)
  return each.map(([at, value]) => `${value === null ? 'remove' : 'set'} ${at.join('.')}`).join(', ')
}

/** kubeadm writes `2m` back as `2m0s`. */
export function isSameSetting(a: unknown, b: unknown): boolean {
  return isDeepStrictEqual(inMilliseconds(a) ?? a, inMilliseconds(b) ?? b)
}

function inMilliseconds(value: unknown): string | undefined {
  if (typeof value !== 'string' || !/^(?:[\d.]+(?:ms|[hms]))+$/.test(value)) return undefined
  const parts = [...value.matchAll(/([\d.]+)(ms|[hms])/g)]
  return `${parts.reduce((sum, [, amount, unit]) => sum + Number(amount) * MILLISECONDS[unit!]!, 0)}ms`
}
