// The variables that a playbook or a role declares, in the form of Ansible's argument specs.
import { join, parse } from 'node:path'
import type { Dict } from '#lib/data.ts'
import type { Place } from '#lib/errors.ts'
import { didYouMean } from '#lib/suggest.ts'
import * as types from '#protocol/argument-types.ts'
import { kindOf } from '../files/disk.ts'
import { BUNDLED } from './bundled.ts'
import type { Context } from './context.ts'
import { Fields, invalid, isDeferred, itemsOf, oneOrMore, wrongShape, type Field } from './fields.ts'
import type { Playbook, Task, Variable } from './model.ts'
import { specWith } from './modules.ts'
import { asAnything, asLiteral, asLiteralFlag, asVariableName } from './readers.ts'

const TYPES: Record<string, types.ArgType<unknown>> = {
  str: types.text,
  int: types.integer,
  float: types.number,
  bool: types.flag,
  path: types.path,
  dict: types.mapping,
  raw: types.anything,
}
const OPTION_KEYS = ['type', 'elements', 'choices', 'default', 'required', 'description', 'version_added']

/** Each declared variable once: the playbook's own, and then those of its roles. */
export function declaredVariables({ plays }: Playbook): Variable[] {
  const own = plays.flatMap(({ spec }) => spec?.variables ?? [])
  const all = [...own, ...plays.flatMap(({ declared }) => declared.flatMap(({ variables }) => variables))]
  return all.filter((variable, index) => index === all.findIndex(({ name }) => name === variable.name))
}

export function defaultsOf(variables: Variable[] = []): Dict {
  return Object.fromEntries(
    variables.flatMap(({ name, fallback }) => (fallback === undefined ? [] : [[name, fallback]])),
  )
}

/** Reads a play's `validate_argspec`. A copy of a bundled playbook finds the spec and task files of its original by it. */
export function declareForPlay(fields: Fields, context: Context): Task[] {
  const playName = fields.left.find(({ key }) => key === 'name')
  const field = fields.take('validate_argspec')
  if (!field || field.value === false) return []
  const entry = asLiteral(field.value === true ? (playName ?? field) : field)
  const { dir, name } = parse(field.place.file)
  const [own, original] = [join(dir, `${name}.meta.yml`), join(BUNDLED, entry, 'main.meta.yml')]
  const file = [own, original].find((path) => kindOf(path) === 'file')
  const variables = file && readSpec(file, entry, context)
  if (!variables)
    throw invalid(`There is no argument spec \`${entry}\``, field.place, `Put it under \`argument_specs\` in ${own}.`)
  context.play.spec = { variables, original: kindOf(original) && join(BUNDLED, entry) }
  return declare(variables, field.place, context)
}

/** Undefined if the file has no such entry. */
export function readSpec(file: string, entry: string, { sources }: Context): Variable[] | undefined {
  const specs = new Fields(sources.read(file), 'An argument spec').take('argument_specs')
  if (!specs) throw invalid('This file has no `argument_specs`', { file }, 'Put its entries under that key.')
  const found = new Fields(specs).take(entry)
  if (!found) return undefined
  // The entry's other keys are only documentation.
  const options = new Fields(found).take('options')
  return options ? new Fields(options).left.map(readOption) : []
}

/** Gives a task for each required variable, since an earlier task may be what sets it. */
export function declare(variables: Variable[], place: Place, { play, keywords }: Context): Task[] {
  if (variables.length > 0) play.declared.push({ variables, keywords })
  return variables
    .filter(({ required }) => required)
    .map(({ name }) => ({
      type: 'task',
      name: `Require ${name}`,
      place,
      keywords,
      spec: specWith('checksRequired'),
      args: { that: `${name} is defined`, fail_msg: `The variable ${name} is required.`, quiet: true },
      listen: [],
    }))
}

function readOption(option: Field): Variable {
  const name = asVariableName({ ...option, value: option.key, place: option.keyPlace })
  const fields = new Fields({ ...option, value: option.value ?? {} })
  const [type, elements] = [fields.take('type'), fields.take('elements')]
  const isList = type?.value === 'list'
  const choices = fields.read('choices', itemsOf)
  const base = (isList ? elements : type) ?? { ...option, value: isList && !choices ? 'raw' : 'str' }
  const item = readType(base, choices)
  const fallback = fields.take('default')
  const variable: Variable = {
    name,
    type: isList ? listOf(item) : item,
    isPath: type?.value === 'path',
    fallback: fallback && asAnything(fallback),
    required: fields.read('required', asLiteralFlag) ?? false,
    about: (fields.read('description', oneOrMore) ?? []).map(({ value }) => String(value).trim()).join(' '),
  }
  fields.take('version_added')
  fields.refuseRest(`The variable ${name}`, OPTION_KEYS)
  if (fallback && !isDeferred(fallback.value) && !variable.type.schema.safeParse(fallback.value).success)
    throw wrongShape(fallback, variable.type.name, `The default of ${name}`)
  return variable
}

function readType({ value, place }: Field, choices: Field[] | undefined): types.ArgType<unknown> {
  const name = String(value)
  if (!Object.hasOwn(TYPES, name))
    throw invalid(`There is no type \`${name}\``, place, didYouMean(name, [...Object.keys(TYPES), 'list']))
  return choices && name !== 'bool' ? types.oneOf(...choices.map(asLiteral)) : TYPES[name]!
}

function listOf(item: types.ArgType<unknown>): types.ArgType<unknown> {
  return { ...types.listOf(item), hint: item.hint, ...(item === types.anything && { name: 'a list' }) }
}
