// Works out on the controller which cluster a task means.
import type { ActionContext, CallOptions } from '#controller/run/executor/action.ts'
import { environmentOf } from '#controller/run/executor/keywords.ts'
import { badArguments } from '#lib/errors.ts'
import type { PlannerArgs, Spec } from '#protocol/spec.ts'
import { ADMIN_CONF, type connection, type Named } from './arguments.ts'

/** Without `named`, it is the cluster of the inventory. */
export async function chooseCluster(
  args: PlannerArgs<Spec<typeof connection>>,
  context: ActionContext,
): Promise<{ named?: Named; options: CallOptions }> {
  const { hostTask, host, scope, inventory } = context
  const environment = environmentOf(hostTask.task.keywords, scope) ?? {}
  const other = Object.keys(environment).find((name) => /^K8S_AUTH_(?!KUBECONFIG$|CONTEXT$)/.test(name))
  if (other) throw badArguments(`${other} is not supported`, 'Put that setting in a kubeconfig, and name the file.')
  const on = hostTask.delegate ?? host
  const kubeconfig = args.kubeconfig ?? (environment.K8S_AUTH_KUBECONFIG || environment.KUBECONFIG || undefined)
  const named = {
    on,
    kubeconfig,
    context: args.context || environment.K8S_AUTH_CONTEXT || undefined,
    insecure: !args.validate_certs,
  }
  const isControlPlane = async () => (await context.clientFor(on).info()).controlPlane
  const hasNoOtherHost = Boolean(hostTask.delegate) || inventory.hostNames.every((name) => name === on)
  const isNamed = async () => {
    if (named.context) return true
    if (!kubeconfig) return hasNoOtherHost && !(await isControlPlane())
    // A worker has no admin.conf, so there it stands for that of any control plane.
    return kubeconfig !== ADMIN_CONF || hasNoOtherHost || isControlPlane()
  }
  return (await isNamed()) ? { named, options: { unrecorded: true } } : { options: { cluster: true } }
}
