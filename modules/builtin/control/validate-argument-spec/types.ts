// The types of an argument spec. Each gives the value as that type, or undefined if it cannot be one.
import { typeIniValue } from '#controller/inventory/python-literal.ts'
import { toText } from '#controller/template/index.ts'
import { isCollection, isDict, parseJson, type Dict } from '#lib/data.ts'
import { toFlag, toNumber } from '#protocol/argument-types.ts'

const SIZE = /^\s*\d*\.?\d+\s*(?:[kmgtpezy]?(?:b|bits?|bytes?)?|[a-z]{3,5}(?:bit|byte))\s*$/i

const asText = (value: unknown) => (value === null ? '' : toText(value))
const asNumber = (value: unknown) => (typeof value === 'boolean' ? Number(value) : toNumber(value))
const asJson = (value: unknown) => (typeof value === 'string' || isCollection(value) ? value : undefined)
const asSize = (value: unknown) => (SIZE.test(toText(value)) ? value : undefined)

export const TYPES: Record<string, (value: unknown) => unknown> = {
  str: asText,
  path: asText,
  bool: toFlag,
  int: (value) => (Number.isInteger(asNumber(value)) ? asNumber(value) : undefined),
  float: asNumber,
  list: asList,
  dict: asMapping,
  raw: (value) => value,
  json: asJson,
  jsonarg: asJson,
  bytes: asSize,
  bits: asSize,
}

function asList(value: unknown): unknown[] | undefined {
  if (Array.isArray(value)) return value
  return value === null || isDict(value) ? undefined : toText(value).split(',')
}

/** Text may hold JSON, a Python literal, or `key=value` pairs. */
function asMapping(value: unknown): Dict | undefined {
  if (typeof value !== 'string') return isDict(value) ? value : undefined
  if (value.startsWith('{')) return [parseJson(value) ?? typeIniValue(value)].find(isDict)
  const pairs = value
    .match(/(?:"[^"]*"|'[^']*'|\\.|[^, ])+/g)
    ?.map((pair) => pair.replace(/["']/g, '').split(/=(.*)/s, 2))
  return pairs?.every((pair) => pair.length === 2) ? Object.fromEntries(pairs) : undefined
}
