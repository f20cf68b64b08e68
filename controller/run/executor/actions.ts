// The controller's halves of the modules, which bin/ passes in. Each is loaded when a task first needs it.
import type { Spec } from '#protocol/spec.ts'
import type { Action } from './action.ts'

export type LoadAction = () => Promise<(args: never, context: never) => unknown>

const actions = new Map<string, LoadAction>()

export function registerActions(modules: { spec: Pick<Spec, 'name' | 'formerName'>; action?: LoadAction }[]): void {
  for (const { spec, action } of modules) {
    if (action) actions.set(spec.name, action).set(spec.formerName ?? spec.name, action)
  }
}

export function findAction(module: string): Promise<Action<Spec>> | undefined {
  return actions.get(module)?.() as Promise<Action<Spec>> | undefined
}
