import { binder, oneOf } from '../values/call.ts'
import { compare } from '../values/compare.ts'
import { failed } from '../values/limits.ts'
import { COMPARISONS, type Comparison } from '../values/operators.ts'
import { toText } from '../values/text.ts'
import { truthy } from '../values/types.ts'
import type { Call } from '../values/values.ts'

const OPERATORS: Record<string, Comparison> = {
  '==': '==',
  '=': '==',
  eq: '==',
  '<': '<',
  lt: '<',
  '<=': '<=',
  le: '<=',
  '>': '>',
  gt: '>',
  '>=': '>=',
  ge: '>=',
  '!=': '!=',
  '<>': '!=',
  ne: '!=',
}
const PYTHON_VERSION =
  /^v?(?:(\d+)!)?(\d+(?:\.\d+)*)(?:[-_.]?(alpha|a|beta|b|preview|pre|rc|c)[-_.]?(\d*))?(?:(?:-(?=\d)|[-_.]?(?:post|rev|r)[-_.]?)(\d*))?(?:[-_.]?dev[-_.]?(\d*))?$/
const SCHEMES = { loose: looseKey, strict: strictKey, semver: semanticKey, semantic: semanticKey, pep440: pythonKey }

export function testVersion(call: Call): boolean {
  const [value, other, operator = 'eq', strict = null, type = null] = binder(
    'value version operator? strict? version_type?',
  )(call)
  if (strict !== null && type !== null) throw failed('`version` takes `strict` or `version_type`, not both.')
  if (!truthy(value) || !truthy(other)) throw failed('A version to compare is empty.')
  const keyOf = oneOf(SCHEMES, type ?? (truthy(strict) ? 'strict' : 'loose'), '`version_type`')
  const [left, right] = [keyOf(toText(value)), keyOf(toText(other))]
  const clash = left.findIndex((part, index) => index < right.length && part !== right[index])
  if (clash >= 0 && typeof left[clash] !== typeof right[clash]) {
    throw failed(
      `The versions \`${toText(value)}\` and \`${toText(other)}\` cannot be compared.`,
      'One has a number where the other has text, such as a leading `v`.',
    )
  }
  return COMPARISONS[oneOf(OPERATORS, operator, 'operator of `version`')](compare(left, right), 0)
}

export function looseKey(version: string): unknown[] {
  const parts = version.split(/(\d+|[a-z]+|\.)/).filter((part) => part && part !== '.')
  return parts.map((part) => (/^\d+$/.test(part) ? Number(part) : part))
}

function strictKey(version: string): unknown[] {
  const parts = /^(\d+)\.(\d+)(?:\.(\d+))?(?:([ab])(\d+))?$/.exec(version)
  if (!parts) throw failed(`\`${version}\` is not a strict version, such as 1.2 or 1.2.3.`)
  return [Number(parts[1]), Number(parts[2]), Number(parts[3] ?? 0), parts[4] ?? 'final', Number(parts[5] ?? 0)]
}

function semanticKey(version: string): unknown[] {
  const parts = /^(0|[1-9]\d*)\.(0|[1-9]\d*)\.(0|[1-9]\d*)(?:-([\dA-Za-z.-]+))?(?:\+[\dA-Za-z.-]+)?$/.exec(version)
  if (!parts) throw failed(`\`${version}\` is not a semantic version, such as 1.2.3 or 1.2.3-rc.1.`)
  // A release comes after its pre-releases, and in those a number comes before text.
  const preRelease = parts[4]?.split('.').flatMap((part) => (/^\d+$/.test(part) ? [0, Number(part)] : [1, part]))
  return [...parts.slice(1, 4).map(Number), ...(preRelease ?? [2])]
}

function pythonKey(version: string): unknown[] {
  const [, epoch = 0, release, stage, pre, post, dev] = PYTHON_VERSION.exec(version.trim().toLowerCase()) ?? []
  if (!release) throw failed(`\`${version}\` is not a version by PEP 440, such as 1.2 or 1.2.3rc1.`)
  // A development release comes before the alphas, and the release itself after the candidates.
  const rank = stage ? ({ a: 1, b: 2 }[stage[0]!] ?? 3) : dev !== undefined && post === undefined ? 0 : 4
  const numbers = release
    .replace(/(?:\.0+)+$/, '')
    .split('.')
    .map(Number)
  return [Number(epoch), numbers, rank, Number(pre ?? 0), Number(post ?? -1), Number(dev ?? Infinity)]
}
