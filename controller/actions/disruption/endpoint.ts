import type * as specs from '../../../protocol/modules/disruption/shared.ts'
import { leadsOnlyTo, type HostTopology } from '../../../protocol/topology.ts'
import type { Action, ActionContext } from '../action.ts'
import { askOtherHosts } from '../other-hosts.ts'

export const checkEndpoint: Action<typeof specs.checkEndpoint> = async (args, context) => {
  const own = await context.call('check_endpoint', { ...args, ask: true })
  const addresses = own.result.addresses as string[] | undefined
  return addresses ? context.call('check_endpoint', { ...args, ...(await whoDependsOn(context, addresses)) }) : own
}

/**
 * The other hosts whose way to the API ends at these addresses alone, and the control planes that have another way.
 * A name may resolve differently on each host, so only they can say.
 */
export async function whoDependsOn(
  context: ActionContext,
  addresses: string[],
): Promise<{ dependents: string[]; independents: string[] }> {
  const { answers } = await askOtherHosts<{ topology: HostTopology }>(context, 'host_topology')
  const depends = ({ routes }: HostTopology) => routes.some((route) => leadsOnlyTo(route, addresses))
  const named = (test: (topology: HostTopology) => boolean) =>
    answers.filter(([, { topology }]) => test(topology)).map(([name]) => name)
  return {
    dependents: named(depends),
    independents: named((topology) => topology.roles.includes('control-plane') && !depends(topology)),
  }
}
