import { unique } from '#lib/data.ts'
import { NodemendError } from '#lib/errors.ts'
import type { Facts } from '#protocol/health.ts'
import type { ApiRoute, HostTopology } from '#protocol/topology.ts'
import { requireHosts } from '../inventory/index.ts'
import { FORMAT, type Topology } from '../model/topology.ts'
import { rememberSecretsOf } from '../run/masking.ts'
import { readHosts, type Reading } from '../run/read-hosts.ts'
import { mask } from '../secrets/index.ts'
import { askHost, type Answer } from './answer.ts'
import { etcdClusters } from './etcd.ts'

export async function readTopology(given: Reading): Promise<Topology> {
  const { inventory, settings, signal } = given
  rememberSecretsOf(settings)
  const hosts = requireHosts(inventory, settings.limit ?? 'all')
  const { answers, errors } = await readHosts('topology', given, hosts, askHost)
  if (signal?.aborted) throw new NodemendError('interrupted', 'the reading was interrupted')
  return mask({ ...assemble(answers, requireHosts(inventory, 'all').length), errors })
}

/** Adds to each host's own account what only the other hosts, etcd and the API know. */
export function assemble(answers: Answer[], hostsInInventory: number): Omit<Topology, 'errors'> {
  const nodes = answers.find(({ cluster }) => cluster)?.cluster?.nodes
  const serving = answers.map(({ topology }) => topology).filter(({ vips }) => vips.length > 0)
  const hosts = answers.map(({ host, topology }) => {
    const routes = topology.routes.map((route) => withOthersVip(route, serving))
    return { host, ...withNode(topology, nodes), routes }
  })
  const etcd = etcdClusters(answers)
  const why = (reasons: (string | undefined)[], otherwise: string) => reasons.find(Boolean) ?? otherwise
  const etcdFaults = answers.flatMap(({ missing, storage = [], etcd: own }) => [
    missing.etcd ?? missing.storage,
    ...storage.map(({ fault }) => fault),
    own?.health === true ? undefined : own?.health,
  ])
  const nodeFaults = answers.map(({ missing }) => missing.cluster)
  return {
    type: 'topology',
    format: FORMAT,
    hosts,
    etcd,
    nodes: nodes?.map(({ name }) => ({ name, host: hosts.find((each) => each.name === name)?.host })),
    complete: answers.length === hostsInInventory,
    unverified: [
      ...(etcd.some(({ source, override }) => source === 'etcd' && !override)
        ? []
        : [`etcd's member list: ${why(etcdFaults, 'no voter or control plane was read')}`]),
      ...(nodes ? [] : [`the Nodes: ${why(nodeFaults, 'no control plane was read')}`]),
    ],
  }
}

function withNode(topology: HostTopology, nodes: Facts['cluster']['nodes'] = []): HostTopology {
  const node = nodes.find(({ name }) => name === topology.name)
  const added = (node?.installers ?? []).filter(({ name }) => !topology.installers.some((each) => each.name === name))
  // kubelet's flag says `external`, and only the Node says whose.
  return {
    ...topology,
    installers: [...topology.installers, ...added],
    cloudProvider: node?.cloudProvider || topology.cloudProvider,
  }
}

/** To a worker a VIP is an address like any other. */
function withOthersVip(route: ApiRoute, serving: HostTopology[]): ApiRoute {
  const isTarget = ({ address }: { address: string }) => route.addresses.includes(address)
  const holders = serving.filter(({ vips }) => vips.some(isTarget))
  if (route.vip || holders.length === 0) return route
  const same = holders.flatMap(({ routes }) => routes).filter(({ endpoint }) => endpoint === route.endpoint)
  return {
    ...route,
    way: 'vip',
    vip: holders[0]!.vips.find(isTarget),
    leadsTo: unique(same.flatMap(({ leadsTo }) => leadsTo)),
  }
}
