// Readers of a playbook's values. Each gives the value back if it has the right shape, and else says where it is.
import { isDict, type Dict } from '#lib/data.ts'
import type { Place } from '#lib/errors.ts'
import { toFlag, toNumber } from '#protocol/argument-types.ts'
import { Verbatim } from '../files/verbatim.ts'
import { expressionFaults, hasTemplate, templateFaults } from '../template/index.ts'
import { Fields, invalid, isTemplate, oneOrMore, wrongShape, type Field } from './fields.ts'
import { foundAhead, inBranch } from './problems.ts'

export function asAnything({ value, place }: Field): unknown {
  templateFaults(value, place).forEach(foundAhead)
  return value
}

export function asText(field: Field): string {
  const plain: unknown = field.value instanceof Verbatim ? field.value.text : field.value?.valueOf()
  if (typeof plain === 'object' || plain === undefined) throw wrongShape(field, 'text')
  asAnything(field)
  return typeof plain === 'string' ? plain : (field.written ?? String(field.value))
}

export function asPluginName(field: Field): string {
  return asText(field).replace(/^ansible\.(?:builtin|legacy)\./, '')
}

export function asLiteral(field: Field): string {
  const text = asText(field)
  if (hasTemplate(text)) throw invalid(`\`${field.key}\` cannot be a template`, field.place, 'Write its value out.')
  return text
}

export function asLiteralFlag(field: Field): boolean {
  const flag = toFlag(field.value)
  if (flag === undefined) throw wrongShape(field, 'true or false')
  return flag
}

export function asFlag(field: Field): unknown {
  return isTemplate(field) ? asAnything(field) : asLiteralFlag(field)
}

export function asNumber(field: Field): unknown {
  if (isTemplate(field)) return asAnything(field)
  const number = toNumber(field.value)
  if (number === undefined || number < 0) throw wrongShape(field, 'a number, 0 or more')
  return number
}

export function asVariableName(field: Field): string {
  return checkVariableName(asLiteral(field), field.place)
}

export function asVariables(field: Field): Dict {
  for (const variable of new Fields(field).left) {
    checkVariableName(variable.key, variable.keyPlace)
    asAnything(variable)
  }
  return field.value as Dict
}

/** Its variables may have any names, and each is evaluated only where it is used. */
export function asVariablesFile(content: Field): Dict {
  if (content.value === null) return {}
  inBranch(() => new Fields(content, 'A variables file').left.forEach(asAnything))
  return content.value as Dict
}

export function asConditions(field: Field): { condition: unknown; place: Place }[] {
  return oneOrMore(field).map((item) => {
    const { value, place } = item
    if (isDict(value))
      foundAhead(invalid('YAML reads this condition as a mapping', place, 'Put the whole condition in quotes.'))
    else if (Array.isArray(value) || value === null)
      foundAhead(wrongShape(item, 'an expression or a list of expressions'))
    else if (isTemplate(item)) asAnything(item)
    else if (typeof value === 'string') expressionFaults(value, place).forEach(foundAhead)
    return { condition: value, place }
  })
}

function checkVariableName(name: string, place: Place): string {
  if (/^[A-Za-z_]\w*$/.test(name)) return name
  const hint = 'Use letters, digits and underscores, and do not start with a digit.'
  throw invalid(`\`${name}\` cannot be the name of a variable`, place, hint)
}
