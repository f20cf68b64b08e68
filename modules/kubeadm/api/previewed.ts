import type { ActionContext } from '#controller/run/executor/action.ts'
import { previewMemory } from '../preview-memory.ts'
import { ADMIN_CONF, type Named } from './arguments.ts'

const byCluster = previewMemory((): Record<string, Record<string, string>> => ({}))

/** For each URL path that an earlier task of this preview would write to, a hash of what that task asked for. */
export function previewedPaths(context: ActionContext, named: Named | undefined): Record<string, string> {
  const isInventorys = !named || (named.kubeconfig === ADMIN_CONF && !named.context)
  return (byCluster(context)[isInventorys ? '' : JSON.stringify([named.on, named.kubeconfig, named.context])] ??= {})
}
