// What `wait` waits for.
import type { Wait } from '#agent/api/plan.ts'
import type { Condition, KubeObject, Workload } from '#agent/formats/kube-objects.ts'
import { rolloutProgress } from '#agent/kubeadm/rollout.ts'
import type { WaitCondition } from './arguments.ts'

export interface Waiting {
  wait: boolean
  wait_condition?: WaitCondition
  wait_timeout: number
  wait_sleep?: number
}

export function waitsFor(args: Waiting, what: string, until: Wait['until']): Wait[] {
  const hint = 'See why with `kubectl describe`, or raise `wait_timeout`.'
  return args.wait ? [{ what, timeout: args.wait_timeout, every: args.wait_sleep, until, hint }] : []
}

/** True if there are objects and all are ready, or else what is wrong with the first that is not. */
export function readiness(objects: KubeObject[], condition?: WaitCondition): true | string {
  for (const object of objects) {
    const state = condition ? hasCondition(object, condition) : isReady(object)
    if (state !== true) return `${object.metadata.name}: ${state}`
  }
  return objects.length > 0 || 'there is none'
}

function isReady(object: KubeObject): true | string {
  if (object.kind === 'Pod') return hasCondition(object, { type: 'Ready', status: 'True' })
  return !['Deployment', 'DaemonSet', 'StatefulSet'].includes(object.kind!) || rolloutProgress(object as Workload)
}

function hasCondition(object: KubeObject & { status?: { conditions?: Condition[] } }, wanted: WaitCondition) {
  const found = object.status?.conditions?.find(({ type }) => type === wanted.type)
  if (!found) return `it has no condition ${wanted.type}`
  const matches = found.status === wanted.status && (!wanted.reason || found.reason === wanted.reason)
  return matches || `${found.type} is ${found.status}${found.reason ? ` (${found.reason})` : ''}`
}
