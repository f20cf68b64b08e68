import { isDict, type Dict } from '#lib/data.ts'
import { badArguments } from '#lib/errors.ts'
import { argName, type Spec } from '#protocol/spec.ts'
import type { Task } from '../../playbook/model.ts'
import { render, type Scope } from '../../template/index.ts'

/** The rendered arguments, laid over the task's `module_defaults` for that module. */
export function withDefaults(spec: Spec, task: Task, scope: Scope, given: Dict): Dict {
  const { moduleDefaults } = task.keywords
  if (!moduleDefaults) return given
  const keys = (spec === task.spec && task.defaultKeys) || [spec.name]
  const layers = keys.map((key) => {
    const layer = render(moduleDefaults[key] ?? {}, scope)
    if (isDict(layer)) return layer
    throw badArguments(`\`module_defaults\` does not give a mapping for ${key}`)
  })
  const named = (values: Dict) => Object.entries(values).map(([name, value]) => [argName(spec, name), value] as const)
  // An argument that is `omit` takes its default with it.
  const defaults = layers.flatMap(named).filter(([name]) => !Object.hasOwn(task.args, name))
  return Object.fromEntries([...defaults, ...named(given)])
}
