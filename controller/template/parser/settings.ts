// What a task, a lookup or a first line such as `#jinja2: lstrip_blocks: True` may change about the syntax.
import { oncePerKey } from '#lib/data.ts'
import { didYouMean } from '#lib/suggest.ts'
import { decodeEscapes } from '../../files/escapes.ts'
import { SETTINGS, type Settings } from '../values/values.ts'
import { syntaxError, type Syntax } from './syntax.ts'

export const HEADER = /^#jinja2:(.*)\r?\n/

export const INLINE: Syntax = { ...SETTINGS, rawStrings: true }

/** Equal settings give the same object, by which compiled templates are kept. */
const shared = oncePerKey((json) => JSON.parse(json) as Syntax)

export function syntaxOfFile(source: string, given: Partial<Settings>): Syntax {
  const chosen = Object.entries(given).filter(([, value]) => value !== undefined)
  return applyHeader(source, shared(JSON.stringify({ ...SETTINGS, ...Object.fromEntries(chosen), rawStrings: false })))
}

export function applyHeader(source: string, syntax: Syntax): Syntax {
  const settings = HEADER.exec(source)?.[1]?.split(',').map(parseSetting)
  return settings ? shared(JSON.stringify({ ...syntax, ...Object.fromEntries(settings) })) : syntax
}

function parseSetting(setting: string): [string, unknown] {
  const [, name = setting.trim(), , text = ''] = /^\s*(\w+)\s*:\s*(["']?)(.*?)\2\s*$/.exec(setting) ?? []
  if (!Object.hasOwn(SETTINGS, name)) {
    const hint = didYouMean(name, Object.keys(SETTINGS)) ?? `\`#jinja2:\` takes ${Object.keys(SETTINGS).join(', ')}.`
    throw syntaxError(`The setting \`${name}\` is not supported.`, 1, hint)
  }
  if (typeof SETTINGS[name as keyof Settings] === 'string') return [name, decodeEscapes(text)]
  if (!/^(?:true|false)$/i.test(text)) throw syntaxError(`The setting \`${name}\` must be True or False.`, 1)
  return [name, text.toLowerCase() === 'true']
}
