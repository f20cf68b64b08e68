// Works out on the controller which cluster a task means.
import type { ActionContext } from '#controller/run/executor/action.ts'
import { environmentOf } from '#controller/run/executor/keywords.ts'
import { badArguments } from '#lib/errors.ts'
import type { PlannerArgs, Spec } from '#protocol/spec.ts'
import { ADMIN_CONF, type connection, type Named } from './arguments.ts'

interface Cluster {
  /** Without it, this is the cluster of the inventory. */
  named?: Named
  call: ActionContext['call']
}

export async function chooseCluster(
  args: PlannerArgs<Spec<typeof connection>>,
  context: ActionContext,
): Promise<Cluster> {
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
  const hasNoOtherHost = Boolean(hostTask.delegate) || inventory.hostNames.every((name) => name === on)
  const isNamed = named.context ?? kubeconfig ?? (hasNoOtherHost && !(await context.clientFor(on).info()).controlPlane)
  const inInventorys: Cluster['call'] = (spec, sent) => context.call(spec, sent, { cluster: true })
  if (!isNamed) return { call: inInventorys }
  return {
    named,
    async call(spec, sent) {
      const reply = await context.call(spec, { ...sent, named }, { unrecorded: true })
      // A worker has no admin.conf, and the endpoint in it may be down. It stands for that of any control plane.
      const hasOtherWays = kubeconfig === ADMIN_CONF && !named.context && reply.error?.code === 'api-unreachable'
      return hasOtherWays ? inInventorys(spec, sent) : reply
    },
  }
}
