import type { ActionContext } from '#controller/run/executor/action.ts'
import { NodemendError } from '#lib/errors.ts'
import { inParallel } from '#lib/parallel.ts'
import { hostTopology } from '#protocol/reads.ts'
import { leadsOnlyTo, type HostTopology } from '#protocol/topology.ts'

const AT_ONCE = 20

/** What every other host of the inventory says that it is. `silent` are those that gave no answer. */
export async function askOtherHosts({ host, inventory, readOn }: ActionContext) {
  const others = inventory.hostNames.filter((name) => name !== host)
  const found = new Map<string, HostTopology>()
  await inParallel(others, AT_ONCE, async (name) => {
    try {
      found.set(name, (await readOn(name, hostTopology, {})).topology)
    } catch (error) {
      if (!(error instanceof NodemendError)) throw error
    }
  })
  return {
    answers: others.filter((name) => found.has(name)).map((name): [string, HostTopology] => [name, found.get(name)!]),
    silent: others.filter((name) => !found.has(name)),
  }
}

/**
 * The other hosts whose way to the API ends at these addresses alone, and the control planes that have another way.
 * A name may resolve differently on each host, so only they can say.
 */
export async function whoDependsOn(context: ActionContext, addresses: string[]) {
  const { answers } = await askOtherHosts(context)
  const depends = ({ routes }: HostTopology) => routes.some((route) => leadsOnlyTo(route, addresses))
  const named = (test: (topology: HostTopology) => boolean) =>
    answers.filter(([, topology]) => test(topology)).map(([name]) => name)
  return {
    dependents: named(depends),
    independents: named((topology) => topology.roles.includes('control-plane') && !depends(topology)),
  }
}
