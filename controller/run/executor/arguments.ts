import { isDict, type Dict } from '#lib/data.ts'
import { NodemendError } from '#lib/errors.ts'
import { parseKeyValues } from '../../files/key-value.ts'
import { render } from '../../template/index.ts'
import { withDefaults } from './module-defaults.ts'
import type { HostTask } from './state.ts'

export function renderArgs(hostTask: HostTask): Dict {
  const { task, scope } = hostTask
  return withDefaults(task.spec, task, scope, renderOwnArgs(hostTask))
}

function renderOwnArgs({ task, scope }: HostTask): Dict {
  const { lazy } = task.spec
  const entries = Object.entries(task.args)
  const kept = Object.fromEntries(entries.filter(([name]) => lazy?.includes(name)))
  const args = render(
    lazy ? Object.fromEntries(entries.filter(([name]) => !lazy.includes(name))) : task.args,
    scope,
  ) as Dict
  if (task.argsTemplate === undefined) return { ...args, ...kept }
  const more = render(task.argsTemplate, scope) ?? {}
  const given = typeof more === 'string' ? parseKeyValues(more).values : more
  if (isDict(given)) return { ...given, ...args, ...kept }
  throw new NodemendError('invalid-argument', `${task.argsTemplate} does not give a mapping of arguments`)
}
