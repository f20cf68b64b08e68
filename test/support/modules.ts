// Every spec, planner and action, by its name in a playbook or a journal.
import { loadClusterAccess } from '#agent/journal/handlers.ts'
import '#bin/register.ts'
import { BUNDLES } from '#bin/generated/planners.ts'
import { SPECS } from '#controller/playbook/modules.ts'
import { findAction } from '#controller/run/executor/actions.ts'

export { SPECS }

await loadClusterAccess()

export const planners = Object.assign({}, ...(await Promise.all(BUNDLES.map(({ load }) => load()))))

export const actions = new Proxy(
  {},
  {
    get:
      (_, name) =>
      async (...args) =>
        (await findAction(name))(...args),
  },
)
