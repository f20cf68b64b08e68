// Gives the controller its modules and checks.
import { registerChecks } from '#controller/doctor/registry.ts'
import { registerModules } from '#controller/playbook/modules.ts'
import { registerActions, type LoadAction } from '#controller/run/executor/actions.ts'
import { runModule } from '#protocol/python-module.ts'
import { isSpec } from '#protocol/spec.ts'
import { MODULE_FOLDERS } from './generated/modules.ts'

const modules = MODULE_FOLDERS.flatMap(({ specs, actions, ...about }) =>
  Object.entries<unknown>(specs).flatMap(([name, spec]) =>
    isSpec(spec) ? [{ spec, action: (actions as Partial<Record<string, LoadAction>>)[name], ...about }] : [],
  ),
)
registerModules(modules)
registerActions(modules)
registerActions([
  { spec: runModule, action: async () => (await import('#modules/builtin/python/run-module/action.ts')).runModule },
])
registerChecks(async () => (await import('./generated/checks.ts')).CHECKS)
