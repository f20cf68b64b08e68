import type { Planner } from '#agent/api/plan.ts'
import { addressOf } from '#agent/kubeadm/named-cluster.ts'
import { expandVariables } from '#modules/builtin/files/paths.ts'
import type { StepSpec } from '#protocol/spec.ts'
import type { Named } from './arguments.ts'

/** Has a planner read the cluster that its task names, and sends its changes there. */
export function inCluster<S extends StepSpec>(planner: Planner<S>): Planner<S> {
  return async (args, host) => {
    const { named } = args as { named?: Named }
    if (!named || !host.live) return planner(args, host)
    const { K8S_AUTH_KUBECONFIG, KUBECONFIG, K8S_AUTH_CONTEXT } = host.environment
    const {
      kubeconfig = K8S_AUTH_KUBECONFIG || KUBECONFIG || '~/.kube/config',
      context = K8S_AUTH_CONTEXT || undefined,
    } = named
    const address = addressOf(host.files, { ...named, kubeconfig: expandVariables(host, kubeconfig), context })
    const plan = await planner(args, { ...host, api: () => host.api(address) })
    return { ...plan, changes: plan.changes?.map((change) => ({ ...change, kubeconfig: address })) }
  }
}
