import { createRequire } from 'node:module'
import type Handlebars from 'handlebars'
import { oncePerKey } from '#lib/data.ts'
import { messageOf, NodemendError } from '#lib/errors.ts'
import { syntaxError } from '../parser/syntax.ts'
import { finish, valueAt } from '../values/lazy.ts'
import { failed } from '../values/limits.ts'
import { isMapping, keysOf } from '../values/types.ts'
import { defined, missing, Undefined, type Mapping } from '../values/values.ts'

const compileOnce = oncePerKey(compile)
let engine: typeof Handlebars | undefined

export function renderHandlebars(source: string, variables: Mapping): string {
  const template = compileOnce(source)
  try {
    return template(view(variables))
  } catch (error) {
    if (error instanceof NodemendError || error instanceof Undefined) throw error
    const [, name, line] = /^"(.*)" not defined in .* - (\d+):\d+$/s.exec(messageOf(error)) ?? []
    if (name === undefined) throw failed(`Handlebars: ${messageOf(error)}`)
    const absent = missing(`\`${name}\` is undefined.`, name, () => keysOf(variables))
    absent.place = { file: '', line: Number(line) }
    throw absent
  }
}

function compile(source: string): Handlebars.TemplateDelegate {
  if (!engine) {
    engine = (createRequire(import.meta.url)('handlebars') as typeof Handlebars).create()
    // It would print past the masking of secrets.
    engine.unregisterHelper('log')
  }
  try {
    return engine.compile(engine.parse(source), { noEscape: true, strict: true, knownHelpers: { log: false } })
  } catch (error) {
    const message = messageOf(error)
    const line = /on line (\d+)|- (\d+):\d+$/.exec(message)
    throw syntaxError(`Handlebars: ${message.split('\n').at(-1)}`, Number(line?.[1] ?? line?.[2] ?? 1))
  }
}

/** Stays lazy, so that an undefined variable that the file never reads does no harm. It has no prototype to reach. */
function view(mapping: Mapping): object {
  const properties = keysOf(mapping).map((key) => {
    const get = () => {
      const value = defined(valueAt(mapping, key))
      return isMapping(value) ? view(value) : finish(value)
    }
    return [key, { get, enumerable: true }] as const
  })
  const asText = { value: () => '[dict]' }
  return Object.create(null, { ...Object.fromEntries(properties), [Symbol.toPrimitive]: asText }) as object
}
