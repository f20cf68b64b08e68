// Compares values with the options of an argument spec, at any depth.
import { isDeepStrictEqual } from 'node:util'
import { maskData, rememberSecret } from '#controller/secrets/index.ts'
import { toText } from '#controller/template/index.ts'
import { isDict, type Dict } from '#lib/data.ts'
import { didYouMean } from '#lib/suggest.ts'
import { toFlag } from '#protocol/argument-types.ts'
import { TYPES } from './types.ts'

export type Options = Record<string, Option>

/** As a playbook wrote it, so any part may have another shape than it should. */
interface Option extends Dict {
  options?: Options
}

/** `owner` is the option that these are the options of, and `path` leads to it. */
export function faultsOf(options: Options, given: Dict, owner: Option = {}, path = ''): string[] {
  const known = Object.entries(options).flatMap(([name, { aliases }]) => [name, ...namesIn(aliases)])
  const faults = Object.keys(given)
    .filter((name) => !known.includes(name))
    .map((name) => `\`${path}${name}\` is not in the spec. ${didYouMean(name, known) ?? ''}`.trim())
  const [written, values]: [Dict, Dict] = [{}, {}]
  for (const [name, option] of Object.entries(options)) {
    written[name] = [...namesIn(option.aliases), name].map((key) => given[key]).find((value) => value !== undefined)
    const fallback = option.default ?? (toFlag(option.apply_defaults) ? {} : undefined)
    const value = written[name] === undefined ? fallback : written[name]
    const isRequired = toFlag(option.required)
    if (toFlag(option.no_log)) rememberSecret(value)
    if (value === undefined && isRequired) faults.push(`\`${path}${name}\` is required.`)
    if (value === undefined) continue
    const isChecked = value !== null || isRequired || fallback !== undefined
    values[name] = isChecked ? converted(value, option.type, path + name, faults) : value
    if (values[name] !== undefined) faults.push(...valueFaults(values[name], option, path + name))
  }
  return [
    ...faults,
    ...combinationFaults(owner, written, values).map((fault) => `In \`${path.slice(0, -1)}\`, ${fault}`),
  ]
}

function converted(value: unknown, given: unknown, name: string, faults: string[]): unknown {
  const type = toText(given ?? 'str')
  const result = Object.hasOwn(TYPES, type) ? TYPES[type]!(value) : undefined
  if (result === undefined) faults.push(`\`${name}\` must be of the type ${type}, and is ${shown(name, value)}.`)
  return result
}

function valueFaults(value: unknown, option: Option, name: string): string[] {
  const faults: string[] = []
  const { elements, choices, options } = option
  const items = Array.isArray(value)
    ? value.map((item) => (elements ? converted(item, elements, name, faults) : item))
    : [value]
  for (const [index, item] of items.entries()) {
    if (item !== undefined && Array.isArray(choices) && !choices.some((choice) => isSame(item, choice)))
      faults.push(`\`${name}\` must be one of ${choices.map(toText).join(', ')}, and is ${shown(name, item)}.`)
    const path = Array.isArray(value) ? `${name}[${index}].` : `${name}.`
    if (isDict(item) && isDict(options) && [option.type, elements].includes('dict'))
      faults.push(...faultsOf(options, item, option, path))
  }
  return faults
}

/** YAML makes a flag of an unquoted `yes`, which must still match the choice "yes". */
function isSame(value: unknown, choice: unknown): boolean {
  if (value === 'True' || value === 'False') return toFlag(choice) === toFlag(value)
  return isDeepStrictEqual(value?.valueOf(), choice?.valueOf())
}

/** `written` is without the defaults. */
function combinationFaults(rules: Option, written: Dict, values: Dict): string[] {
  const groups = (rule: unknown) => (Array.isArray(rule) ? rule.map(namesIn) : [])
  const set = (names: string[], from = values) => names.filter((name) => from[name] !== undefined)
  const needs = (cause: string, names: string[], anyOne = false) =>
    set(names).length >= (anyOne ? 1 : names.length) ? [] : `${cause} needs ${names.join(anyOne ? ' or ' : ' and ')}.`
  const conditional = Array.isArray(rules.required_if) ? rules.required_if.filter(Array.isArray) : []
  return [
    ...groups(rules.mutually_exclusive).flatMap((names) =>
      set(names, written).length > 1 ? `only one of ${names.join(', ')} may be set.` : [],
    ),
    ...groups(rules.required_one_of).flatMap((names) => needs('it', names, true)),
    ...groups(rules.required_together).flatMap((names) => (set(names).length > 0 ? needs(set(names)[0]!, names) : [])),
    ...conditional.flatMap(([name, value, names, anyOne]) =>
      isSame(values[name], value) ? needs(`${name}: ${toText(value)}`, namesIn(names), Boolean(anyOne)) : [],
    ),
    ...Object.entries(isDict(rules.required_by) ? rules.required_by : {}).flatMap(([name, names]) =>
      set([name]).length > 0 ? needs(name, namesIn(names)) : [],
    ),
  ]
}

function namesIn(value: unknown): string[] {
  return [value ?? []].flat().map(toText)
}

function shown(path: string, value: unknown): string {
  const name = path.split('.').at(-1)!
  return JSON.stringify(maskData({ [name]: value })[name]).slice(0, 80)
}
