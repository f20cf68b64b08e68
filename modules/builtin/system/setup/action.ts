import type { Action } from '#controller/run/executor/action.ts'
import { textOf } from '#controller/run/executor/keywords.ts'
import * as specs from './spec.ts'

/** The facts about Python are those of the one that the inventory names. */
export const setup: Action<typeof specs.setup> = (args, { call, workerScope }) => {
  const interpreter = textOf(workerScope.get('ansible_python_interpreter'), workerScope)
  return call(specs.setup, { ...args, interpreter }, { unrecorded: true })
}
