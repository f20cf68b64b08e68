// The modules that a task can call. bin/ passes them in, so the controller imports none.
import type { Spec, Traits } from '#protocol/spec.ts'
import { INCLUDE, INCLUSION_SPECS } from './inclusion-specs.ts'

export interface Module {
  spec: Spec
  /** The title of its section in the reference. */
  group: string
  /** Tasks, in YAML. */
  examples?: string
}

/** In the order of the reference. */
export const MODULES: Module[] = []

/** By every name that a task can use. */
export const SPECS = new Map<string, Spec>()

/** By the `module` of an event or a stored record, which this release may no longer have. */
export function traitsOf(module: string): Traits {
  return module === INCLUDE.name ? INCLUDE : (SPECS.get(module) ?? {})
}

/** The module that has this trait. */
export function specWith(trait: keyof Traits): Spec {
  return MODULES.find(({ spec }) => spec[trait])!.spec
}

export function registerModules(modules: Module[]): void {
  MODULES.push(...modules, ...INCLUSION_SPECS.map((spec) => ({ spec, group: 'Includes and imports' })))
  for (const { spec } of MODULES) {
    for (const name of [spec.name, ...(spec.aliases ?? [])]) SPECS.set(name, spec)
    if (spec.formerName) SPECS.set(spec.formerName, { ...spec, name: spec.formerName, formerName: undefined })
  }
}
