// A preview's overlay holds only files. What its tasks would do to the API or to etcd is remembered here.
import type { ActionContext } from '#controller/run/executor/action.ts'

/** Gives a function that finds the preview's own value. A real run, or a lone `check_mode` task, always gets a new one. */
export function previewMemory<T>(fresh: () => T): (context: ActionContext) => T {
  const values = new WeakMap<object, T>()
  return ({ run, check }) => {
    if (!check || !(run.settings.check || run.preview)) return fresh()
    if (!values.has(run)) values.set(run, fresh())
    return values.get(run)!
  }
}
