// What the name of a module means: the project's own, a native one, or one of Ansible's that runs by its own code.
import { unique } from '#lib/data.ts'
import type { NodemendError } from '#lib/errors.ts'
import { didYouMean } from '#lib/suggest.ts'
import type { Spec } from '#protocol/spec.ts'
import { actionGroupsOf, findPythonModule, isInLibrary, type ModuleSearch } from '../python/index.ts'
import { hasTemplate } from '../template/index.ts'
import type { Context } from './context.ts'
import { invalid, type Field } from './fields.ts'
import { INCLUSION_SPECS } from './inclusion-specs.ts'
import { meta } from './meta-spec.ts'
import { SPECS } from './modules.ts'
import { here } from './problems.ts'

/** The collections in which Ansible keeps the modules that nodemend has. */
export const COLLECTIONS = ['ansible.builtin', 'ansible.legacy', 'ansible.posix', 'community.general']

export interface Meaning {
  spec: Spec
  /** Why it cannot run. The spec then only stands in for it. */
  fault?: NodemendError
  /** Ansible has no such module either. */
  isUnheardOf?: boolean
}

export function findModule({ key: name, keyPlace }: Field, context: Context): Meaning {
  if (hasTemplate(name)) return { spec: standIn(name) }
  const native = findSpec(name)
  if (native && !isReplaced(name, native, context)) return { spec: native }
  const found = findPythonModule(name, searchOf(context))
  const moved = found.redirect && findSpec(found.redirect)
  if (moved) return { spec: moved }
  if ('spec' in found) return { spec: found.spec }
  const guess = `${didYouMean(name.split('.').at(-1)!, SPECS.keys())} \`nodemend modules\` lists them all. `
  return {
    spec: standIn(name),
    fault: invalid(found.lacking, keyPlace, (found.known ? '' : guess) + found.hint),
    isUnheardOf: !found.known,
  }
}

/** By the name that a template gave. What steers the run must be known at load. */
export function findChosenModule(field: Field, context: Context): Meaning {
  const meaning = findModule(field, context)
  if (!steers(meaning.spec) && !meaning.spec.confirms && !hasTemplate(field.key)) return meaning
  throw invalid(`A template cannot choose \`${field.key}\``, field.keyPlace, 'Write a task of its own, with a `when`.')
}

function steers(spec: Spec): boolean {
  return spec === meta || INCLUSION_SPECS.includes(spec)
}

function standIn(name: string): Spec {
  return { name, about: '', args: {}, open: true, freeForm: '_raw_params' }
}

/** As in Ansible, library/ comes first. Nothing stands in for the steps of a repair, or for what the engine itself does. */
function isReplaced(name: string, native: Spec, context: Context): boolean {
  const short = name.replace(/^ansible\.legacy\./, '')
  if (short.includes('.') || here().isStrict || steers(native)) return false
  const { folders, inLibrary } = context.sources
  const key = `${folders.size} ${short}`
  if (!inLibrary.has(key)) inLibrary.set(key, isInLibrary(short, searchOf(context)))
  return inLibrary.get(key)!
}

/** A native module. */
export function findSpec(name: string): Spec | undefined {
  return SPECS.get(shortName(name))
}

export function shortName(name: string): string {
  const collection = COLLECTIONS.find((known) => name.startsWith(`${known}.`))
  return collection ? name.slice(collection.length + 1) : name
}

/** The groups of `module_defaults` that hold a module, without their collections. */
export function groupsOf({ name, aliases = [] }: Spec, context: Context): string[] {
  const fullNames = [name, ...aliases].filter((each) => each.includes('.'))
  return fullNames.flatMap((each) => actionGroupsOf(each, searchOf(context))).map((group) => group.split('.').at(-1)!)
}

export function searchOf({ keywords, play, sources }: Context): ModuleSearch {
  const { library, moduleUtils, collectionsPath } = sources.options
  const near = unique([...keywords.roles.map(({ dir }) => dir).toReversed(), play.dir, ...sources.folders])
  return { near, library, moduleUtils, collectionsPath, collections: keywords.collections ?? [] }
}
