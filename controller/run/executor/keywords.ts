import { isDict } from '#lib/data.ts'
import { isError, NodemendError, tolerating } from '#lib/errors.ts'
import { toFlag, toNumber } from '#protocol/argument-types.ts'
import type { Keywords, Loop, PlayItem, Task } from '../../playbook/model.ts'
import { namesOf } from '../../playbook/names.ts'
import { isTrue, render, toText, type Scope } from '../../template/index.ts'

// A keyword's value for one host. Undefined means that it is not set.

export function flagOf(value: unknown, scope: Scope, keyword: string): boolean | undefined {
  return typeof value === 'boolean' ? value : converted(value, scope, toFlag, `\`${keyword}\` must be true or false`)
}

export function numberOf(value: unknown, scope: Scope, keyword: string): number | undefined {
  return converted(value, scope, toNumber, `\`${keyword}\` must be a number`)
}

export function textOf(value: unknown, scope: Scope): string | undefined {
  return converted(value, scope, toText, '')
}

/** The first `when` that does not hold. That settles it even after one that a preview cannot know. */
export function falseCondition({ when }: Keywords, scope: Scope): { condition: unknown } | undefined {
  let unknown: NodemendError | undefined
  const unmet = when.find(({ condition, place }) => {
    try {
      return !isTrue(condition, scope)
    } catch (error) {
      if (error instanceof NodemendError) error.place ??= place
      if (!isError(error, 'unknown-value')) throw unknown ?? error
      unknown ??= error
      return false
    }
  })
  if (unknown && !unmet) throw unknown
  return unmet
}

/** Whether `break_when` holds. A preview that cannot tell goes on with the loop. */
export function breaksOff({ breakWhen = [] }: Loop, scope: Scope): boolean {
  const holds = () => breakWhen.every((condition) => isTrue(condition, scope))
  return breakWhen.length > 0 && (tolerating('unknown-value', holds) ?? false)
}

export function notifiedBy({ keywords }: Task, scope: Scope): string[] {
  return keywords.notify === undefined ? [] : [render(keywords.notify, scope) ?? []].flat(2).map(toText)
}

export function environmentOf({ environment }: Keywords, scope: Scope): Record<string, string> | undefined {
  if (environment.length === 0) return undefined
  const parts = environment.flatMap((part) => render(part, scope) ?? [])
  const entries = parts.flatMap((part) => {
    if (isDict(part)) return Object.entries(part).map(([name, value]) => [name, toText(value)] as const)
    throw new NodemendError('invalid-argument', `\`environment\` must be a mapping, not ${toText(part)}`)
  })
  return Object.fromEntries(entries)
}

/** A name that cannot be rendered yet stays as it was written. */
export function renderedNames(node: PlayItem, scope: () => Scope): [string, ...string[]] {
  const target = toText('target' in node ? node.target : '')
  const fallback = node.type === 'task' ? node.spec.name : `include ${target.trim().replaceAll('\t', ' ')}`
  const name = node.name.includes('{') ? leniently(() => textOf(node.name, scope())) : undefined
  return namesOf(node, name ?? (node.name || fallback))
}

export function leniently<T>(work: () => T): T | undefined {
  try {
    return work()
  } catch (error) {
    if (error instanceof NodemendError) return undefined
    throw error
  }
}

function converted<T>(
  value: unknown,
  scope: Scope,
  convert: (value: unknown) => T | undefined,
  rule: string,
): T | undefined {
  const rendered = value === undefined ? undefined : render(value, scope)
  if (rendered === undefined || rendered === null) return undefined
  const result = convert(rendered)
  if (result === undefined) throw new NodemendError('invalid-argument', `${rule}, not ${toText(rendered)}`)
  return result
}

/** doctor and the baselines need root, unless the host turns `become` off. */
export function readsAsRoot(scope: Scope): boolean {
  return flagOf(scope.get('ansible_become'), scope, 'ansible_become') ?? true
}
