// What `--syntax-check` reads beyond the playbook. A run reads these only when it needs them, so a mistake is a warning.
import { NodemendError, type Place } from '#lib/errors.ts'
import { valuePlaceOf } from '../files/yaml.ts'
import type { Dict } from '#lib/data.ts'
import { isDeferred } from '../playbook/fields.ts'
import type { Play, Task } from '../playbook/model.ts'
import { checkAhead, collectErrors, foundAhead, inBranch } from '../playbook/problems.ts'
import { fileFaults, templateFaults } from '../template/index.ts'
import type { Run } from './executor/state.ts'
import { loadVariables } from './executor/variables.ts'
import { sourceOf, tasksOf } from './secrets-ahead.ts'

/** The templates and the files of variables that tasks name outright, and the inventory's variables. */
export function checkNamedFiles({ playbook, inventory }: Pick<Run, 'playbook' | 'inventory'>): void {
  const check = () => {
    for (const play of playbook.plays) {
      for (const task of tasksOf(play)) if (task.type === 'task') checkAhead(() => checkFileOf(task, play))
    }
    for (const host of inventory.hostNames) checkValues(inventory.varsOf(host), { file: 'the inventory' })
  }
  collectErrors(() => inBranch(check))
}

function checkFileOf(task: Task, play: Play): void {
  const { spec, args } = task
  const isWrittenOut = (name: unknown) => name !== undefined && !isDeferred(name)
  if (spec.file === 'renders' && isWrittenOut(args.src)) {
    const settings = Object.entries(args).filter(([name]) => name.endsWith('_string'))
    const path = sourceOf(task, play, 'templates', args.src)
    if (!isDeferred(settings)) fileFaults(path, Object.fromEntries(settings)).forEach(foundAhead)
  }
  if (spec.sets === 'file' && isWrittenOut(args.file)) {
    const file = sourceOf(task, play, 'vars', args.file)
    checkValues(loadVariables(file), { file })
  }
}

function checkValues(values: Dict, place: Place): void {
  for (const [name, value] of Object.entries(values)) {
    for (const { code, message, hint } of templateFaults(value)) {
      foundAhead(
        new NodemendError(code, `In \`${name}\`: ${message}`, { hint, place: valuePlaceOf(values, name) ?? place }),
      )
    }
  }
}
