import { join } from 'node:path'
import { isError } from '../../protocol/errors.ts'
import { readTextFile } from '../files/text.ts'
import { entriesOf } from './access.ts'
import { NO_NAMED, oneOf, takesMany, binder, type Builtins, type Call } from './call.ts'
import { INLINE } from './compile.ts'
import { runFile } from './file.ts'
import { toBoolean } from './filters/general.ts'
import { product } from './filters/lists.ts'
import { Frame } from './frame.ts'
import { finish } from './lazy.ts'
import { failed } from './limits.ts'
import { builtinNamed } from './registry.ts'
import { guarded } from './render.ts'
import type { Scope } from './scope.ts'
import { candidatesFor, findFile, globFiles, statOf, type Subfolder } from './search-path.ts'
import { toText } from './text.ts'
import { Undefined, asString, isList, isMapping, missing, orUndefined, truthy } from './values.ts'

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
    const [variables = {}, trimBlocks = true, lstripBlocks = false] = optionsOf(
      call,
      'template_vars? trim_blocks? lstrip_blocks?',
    )
    const scope = call.frame.run.scope.with({ values: Object.fromEntries(entriesOf(variables)), templated: false })
    const options = { trimBlocks: toBoolean(trimBlocks), lstripBlocks: toBoolean(lstripBlocks) }
    return call.args.map((name) => runFile(findFile(asString(name), 'templates', scope.searchPath), scope, options))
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

/** The items of a `with_NAME` loop. The terms are data. The task's action picks the subfolder of `first_found`. */
export function lookup(name: string, terms: unknown[], scope: Scope, action = ''): unknown[] {
  const call = { name, args: terms, named: NO_NAMED, frame: new Frame({ scope, syntax: INLINE, mutates: false }) }
  const subfolder = action.includes('template') ? 'templates' : action.includes('var') ? 'vars' : 'files'
  return guarded(() => {
    const run = builtinNamed('lookup', name)
    return finish(run === lookups.first_found ? firstFound(call, subfolder) : run(call)) as unknown[]
  })
}

/** `lookup()` and `query()` in a template. */
export function callLookup(call: Call, isQuery: boolean): unknown {
  const [first, ...args] = call.args
  const name = asString(first)
  const named = new Map(call.named)
  const wantList = isQuery || truthy(named.get('wantlist') ?? false)
  const isStrict = oneOf(
    { strict: true, warn: false, ignore: false },
    named.get('errors') ?? 'strict',
    '`errors` of a lookup',
  )
  named.delete('wantlist')
  named.delete('errors')
  try {
    const found = orUndefined(() => builtinNamed('lookup', name)({ name, args, named, frame: call.frame })) as
      unknown[] | Undefined
    if (wantList || found instanceof Undefined || found.length === 0) return found
    if (found.every((item) => typeof item === 'string')) return found.join(',')
    return found.length === 1 ? found[0] : found
  } catch (error) {
    if (isStrict || !isError(error, 'template-failed')) throw error
    return wantList ? [] : null
  }
}

function firstFound(call: Call, subfolder: Subfolder): string[] {
  const terms = flatten(flatten(call.args))

  const tried: string[] = []
  let maySkip = false
  for (const term of terms.length > 0 ? terms : [{}]) {
    const named = new Map([...call.named, ...(isMapping(term) ? entriesOf(term) : [['files', term] as const])])
    const [files = [], paths = [], skip = false] = optionsOf({ ...call, named }, 'files? paths? skip?')
    const folders = namesIn(paths, /[,:;]/)
    const names = namesIn(files, /[,;]/)
    maySkip ||= toBoolean(skip)
    for (const name of folders.length > 0
      ? folders.flatMap((folder) => names.map((file) => join(folder, file)))
      : names) {
      const found = candidatesFor(name, subfolder, call.frame.run.scope.searchPath).find(statOf)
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
