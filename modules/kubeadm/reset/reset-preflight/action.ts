import type { Action, ActionContext } from '#controller/run/executor/action.ts'
import { inSteps } from '../../in-steps.ts'
import { askOtherHosts, whoDependsOn } from '../../other-hosts.ts'
import { identifyNode, type IdentifiedNode } from '../identify-node/spec.ts'
import { viewCluster } from '../view-cluster/spec.ts'
import * as specs from './spec.ts'

export const resetPreflight: Action<typeof specs.resetPreflight> = (args, context) =>
  inSteps(context, async ({ onHost, onCluster }) => {
    const identity = await onHost(identifyNode, {})
    // A cluster that is to be destroyed may have no API left.
    const { view } = args.destroy_cluster
      ? ((await context.call(viewCluster, identity, { cluster: true }).catch(() => undefined))?.result ?? {})
      : await onCluster(viewCluster, identity)
    const isPlane = !args.destroy_cluster && (identity.control_plane || view!.controlPlanes.includes(identity.name))
    const users = isPlane ? await findDependents(context, identity, args.rejoin ? [] : args.targets) : {}
    await onHost(specs.judgeReset, { ...args, ...users, view })
  })

/** Hosts that are `leaving` for good need no way to the API. */
async function findDependents(context: ActionContext, { addresses, vips }: IdentifiedNode, leaving: string[]) {
  const { dependents, independents } = await whoDependsOn(context, addresses)
  const others = vips.length > 0 ? await askOtherHosts(context) : undefined
  const sharedVips = (others?.answers ?? []).flatMap(([, topology]) => topology.vips.map(({ address }) => address))
  return { dependents: dependents.filter((name) => !leaving.includes(name)), independents, sharedVips }
}
