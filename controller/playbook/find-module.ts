// What the name of a module means: the project's own, a native one, or one of Ansible's that runs by its own code.
import { unique } from '#lib/data.ts'
import type { NodemendError } from '#lib/errors.ts'
import { didYouMean } from '#lib/suggest.ts'
import type { Spec } from '#protocol/spec.ts'
import { actionGroupsOf, findPythonModule, type ModuleSearch } from '../python/index.ts'
import type { Context } from './context.ts'
import { invalid, type Field } from './fields.ts'
import { SPECS } from './modules.ts'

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
  const native = findSpec(name)
  if (native) return { spec: native }
  const found = findPythonModule(name, searchOf(context))
  const moved = found.redirect && findSpec(found.redirect)
  if (moved) return { spec: moved }
  if ('spec' in found) return { spec: found.spec }
  const guess = `${didYouMean(name.split('.').at(-1)!, SPECS.keys())} \`nodemend modules\` lists them all. `
  return {
    spec: { name, about: '', args: {}, open: true, freeForm: '_raw_params' },
    fault: invalid(found.lacking, keyPlace, (found.known ? '' : guess) + found.hint),
    isUnheardOf: !found.known,
  }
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
