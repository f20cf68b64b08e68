import { isDict, type Dict } from '#lib/data.ts'
import { NodemendError } from '#lib/errors.ts'
import { argName, mode, parseArg, requireArgs, text, type Spec } from '#protocol/spec.ts'
import { parseKeyValues } from '../files/key-value.ts'
import { Verbatim } from '../files/verbatim.ts'
import { at, Fields, isDeferred, isTemplate, wrongShape, type Field } from './fields.ts'
import { checkAhead } from './problems.ts'
import { asAnything, asConditions, asText } from './readers.ts'

/** A command line may hold any `word=`, so only these are taken out of one. */
const COMMAND_OPTIONS = [
  'creates',
  'removes',
  'chdir',
  'executable',
  'stdin',
  'stdin_add_newline',
  'strip_empty_ends',
  'warn',
]

export interface Arguments {
  /** By their proper names. */
  given: Map<string, Field>
  template?: string
  /** The first mistake in them. All have been reported. */
  fault?: NodemendError
}

/** Gathers and checks a module's arguments. Each source is a mapping or a string, and a later one wins. */
export function readArguments(spec: Spec, sources: Field[], call: Field, isPartial = false): Arguments {
  const args: Arguments = { given: new Map() }
  const check = (work: () => void) => {
    const fault = checkAhead(work)
    args.fault ??= fault
  }
  for (const source of sources) {
    const names = new Set<string>()
    const add = (field: Field) => {
      const name = at(field.keyPlace, () => argName(spec, field.key))
      if (names.has(name)) {
        const message = `${spec.name} is given \`${name}\` twice, once as \`${field.key}\``
        throw badArgument(message, field, 'Keep one of them.')
      }
      names.add(name)
      args.given.set(name, field)
    }
    check(() => split(spec, source, args).forEach((field) => check(() => add(field))))
  }
  // A mistyped name would be reported as a missing one too.
  const isWhole = !isPartial && args.template === undefined && !args.fault
  for (const [name, field] of args.given) check(() => checkValue(spec, name, field))
  const set = [...args.given].flatMap(([name, { value }]) => (value === null ? [] : name))
  if (isWhole) check(() => at(call.keyPlace, () => requireArgs(spec, set)))
  return args
}

export function valuesOf(spec: Spec, { given }: Arguments): Dict {
  return Object.fromEntries(
    [...given].map(([name, { value, written = '' }]) => {
      // Python prints these as they were typed, and JavaScript would not: 1.0, and integers past 2^53.
      const keepsText =
        spec.args[name]?.type === text &&
        typeof value?.valueOf() === 'number' &&
        /^-?(?:0|[1-9]\d*)(?:\.0)?$/.test(written)
      return [name, keepsText ? written : value]
    }),
  )
}

function split(spec: Spec, source: Field, args: Arguments): Field[] {
  if (source.value === null) return []
  if (source.value instanceof Fields) return source.value.left
  if (isDict(source.value)) return new Fields(source).left
  if (Array.isArray(source.value)) throw wrongShape(source, 'a mapping of arguments, or `key=value` pairs')
  const { place } = source
  const field = (key: string, value: unknown): Field => ({ key, value, keyPlace: place, place })
  const freeForm = source.key === 'args' ? undefined : spec.freeForm
  if (freeForm && source.value instanceof Verbatim) return [field(freeForm, source.value)]
  const options = freeForm && spec.runs === 'command' ? { freeForm: COMMAND_OPTIONS } : {}
  const { values, rest } = at(place, () => parseKeyValues(asText(source), options))
  const fields = Object.entries(values).map(([key, value]) => field(key, value))
  if (!rest) return fields
  if (freeForm) return [...fields, field(freeForm, rest)]
  if (!isTemplate({ ...source, value: rest }) || args.template !== undefined) {
    const hint = `Write each argument as \`name=value\`, with quotes around a value that has spaces. See \`nodemend modules ${spec.name}\`.`
    throw badArgument(`${spec.name} cannot tell which argument \`${rest.slice(0, 60)}\` is`, source, hint)
  }
  args.template = rest.trim()
  return fields
}

export function checkValue(spec: Spec, name: string, field: Field): void {
  if (field.value === null) return
  if (spec.expression === name) asConditions(field)
  else asAnything(field)
  if (!Object.hasOwn(spec.args, name) || isDeferred(field.value)) return
  if (spec.args[name]!.type === mode) refuseDecimalMode(field)
  at(field.place, () => parseArg(spec, name, field.value))
}

function refuseDecimalMode(field: Field): void {
  const { key, value, written = String(value) } = field
  if (typeof value !== 'number' || written.startsWith('0')) return
  const octal = value.toString(8).padStart(4, '0')
  const meant = /^[0-7]{3,4}$/.test(written) ? written.padStart(4, '0') : octal
  const message = `\`${key}: ${written}\` is a decimal number, which would set the mode ${octal}`
  throw badArgument(message, field, `Write \`${key}: "${meant}"\`.`)
}

function badArgument(message: string, { place }: Field, hint: string): NodemendError {
  return new NodemendError('invalid-argument', message, { hint, place })
}
