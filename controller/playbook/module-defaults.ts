import { isDict, type Dict } from '#lib/data.ts'
import type { Spec } from '#protocol/spec.ts'
import { readArguments } from './arguments.ts'
import type { Context } from './context.ts'
import { Fields, isTemplate, oneOrMore, wrongShape, type Field } from './fields.ts'
import { findModule, groupsOf } from './find-module.ts'
import type { Keywords } from './model.ts'
import { inBranch, refuse } from './problems.ts'
import { asAnything } from './readers.ts'

const GROUP = 'group/'

export function asModuleDefaults(field: Field, context: Context): Dict {
  const entries = oneOrMore(field).flatMap((mapping) => new Fields(mapping).left)
  return Object.fromEntries(
    entries.map((entry) => {
      if (!isDict(entry.value) && !isTemplate(entry)) throw wrongShape(entry, 'a mapping of arguments')
      if (entry.key.startsWith(GROUP)) return [GROUP + entry.key.split(/[./]/).at(-1), asAnything(entry)]
      const { spec, fault, isUnheardOf } = findModule(entry, context)
      if (isUnheardOf) refuse(fault!)
      // No task need use them.
      inBranch(() => readArguments(spec, [entry], entry, true))
      return [spec.name, entry.value]
    }),
  )
}

/** The keys of the defaults that hold for a module. A later one wins. */
export function defaultKeysOf(spec: Spec, { moduleDefaults = {} }: Keywords, context: Context): string[] {
  const hasGroups = Object.keys(moduleDefaults).some((key) => key.startsWith(GROUP))
  const groups = hasGroups ? groupsOf(spec, context).map((group) => GROUP + group) : []
  return [...groups, spec.name].filter((key) => Object.hasOwn(moduleDefaults, key))
}
