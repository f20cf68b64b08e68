import { join } from 'node:path'
import { statIfThere } from '../../files/disk.ts'
import { readTextFile } from '../../files/text.ts'
import { toBoolean } from '../filters/general.ts'
import { product } from '../filters/lists.ts'
import { binder, takesMany } from '../values/call.ts'
import { entriesOf } from '../values/lazy.ts'
import { failed } from '../values/limits.ts'
import { toText } from '../values/text.ts'
import { asString, isList, isMapping } from '../values/types.ts'
import { missing, SETTINGS, type Builtins, type Call, type Settings } from '../values/values.ts'
import { candidatesFor, findFile, globFiles, type Subfolder } from './search-path.ts'

export const lookups: Builtins = {
  dict: takesMany('', (terms) =>
    flatten(terms)
      .flatMap(entriesOf)
      .map(([key, value]) => ({ key, value })),
  ),
  env: takesMany('default?', (terms, fallback = '') =>
    terms.map(asString).map((name) => (Object.hasOwn(process.env, name) ? process.env[name] : fallback)),
  ),
  file: (call) => {
    const [lstrip = false, rstrip = true] = optionsOf(call, 'lstrip? rstrip?')
    return call.args.map((name) => {
      const text = readTextFile(findFile(asString(name), 'files', call.frame.run.scope.searchPath))
      const start = toBoolean(lstrip) ? text.trimStart() : text
      return toBoolean(rstrip) ? start.trimEnd() : start
    })
  },
  fileglob: (call) => {
    optionsOf(call, '')
    return call.args.flatMap((pattern) => globFiles(asString(pattern), call.frame.run.scope.searchPath))
  },
  first_found: (call) => firstFound(call, ''),
  items: takesMany('', flatten),
  list: takesMany('', (terms) => [...terms]),
  nested: takesMany('', (terms) => {
    if (terms.length === 0) throw failed('`nested` needs at least one list.')
    return product(terms.map((term) => flatten([term]))).map(flatten)
  }),
  template: (call) => {
    const names = Object.keys(SETTINGS) as (keyof Settings)[]
    // `convert_data` and `jinja2_native` have no effect in ansible-core 2.19 either.
    const signature = `template_vars? convert_data? jinja2_native? ${names.join('? ')}?`
    const [variables = {}, , , ...given] = optionsOf(call, signature)
    const settings = names.map((name, index) => {
      const value = given[index] ?? SETTINGS[name]
      return [name, typeof SETTINGS[name] === 'string' ? asString(value) : toBoolean(value)] as const
    })
    const { scope } = call.frame.run
    const options = { ...Object.fromEntries(settings), values: Object.fromEntries(entriesOf(variables)) }
    return call.args.map((name) => scope.runFile(findFile(asString(name), 'templates', scope.searchPath), options))
  },
  vars: (call) => {
    const [fallback] = optionsOf(call, 'default?')
    return call.args.map(asString).map((name) => {
      const value = call.frame.variable(name)
      if (value !== undefined) return value
      return fallback === undefined
        ? missing(`\`${name}\` is undefined.`, name, () => call.frame.run.scope.names())
        : fallback
    })
  },
}

export function firstFound(call: Call, subfolder: Subfolder): string[] {
  const terms = flatten(flatten(call.args))
  const tried: string[] = []
  let maySkip = false
  for (const term of terms.length > 0 ? terms : [{}]) {
    const named = new Map([...call.named, ...(isMapping(term) ? entriesOf(term) : [['files', term] as const])])
    const [files = [], paths = [], skip = false] = optionsOf({ ...call, named }, 'files? paths? skip?')
    const folders = namesIn(paths, /[,:;]/)
    const names = namesIn(files, /[,;]/)
    maySkip ||= toBoolean(skip)
    const inFolders = folders.flatMap((folder) => names.map((file) => join(folder, file)))
    for (const name of folders.length > 0 ? inFolders : names) {
      const found = candidatesFor(name, subfolder, call.frame.run.scope.searchPath).find(statIfThere)
      if (found) return [found]
      tried.push(name)
    }
  }
  if (maySkip) return []
  throw failed(`None of these files was found: ${tried.join(', ')}.`, 'Add `skip: true` if that is fine.')
}

function namesIn(value: unknown, separator: RegExp): string[] {
  return flatten([value])
    .flatMap((item) => toText(item).split(separator))
    .filter(Boolean)
}

function optionsOf(call: Call, signature: string): readonly unknown[] {
  return binder(signature)({ ...call, args: [] })
}

function flatten(terms: readonly unknown[]): unknown[] {
  return terms.flatMap((term) => (isList(term) ? term : [term]))
}
