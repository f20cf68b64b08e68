import type { Planner } from '#agent/api/plan.ts'
import { ownAddresses, readEndpoints, recordedAddresses, routeTo } from '#agent/kubeadm/api-route.ts'
import { servesApi } from '#agent/kubeadm/serving.ts'
import { isControlPlane } from '#agent/kubeadm/static-pods.ts'
import { refuse } from '#lib/errors.ts'
import { listSome } from '#lib/words.ts'
import { leadsOnlyTo, type ApiRoute } from '#protocol/topology.ts'
import type * as specs from './spec.ts'

export const checkEndpoint: Planner<typeof specs.checkEndpoint> = async (args, host) => {
  const { allow_downtime, ask, dependents = [], independents = [] } = args
  if (!servesApi(host)) return { result: { skipped: true, msg: 'This host runs no API server' } }
  // Asking for it here skips the task where the host is only a directory.
  host.network()
  // A VIP that it holds at present is not among these, since that would move.
  const addresses = [...ownAddresses(host), ...recordedAddresses(host)]
  const routes = await Promise.all(readEndpoints(host).map(({ endpoint }) => routeTo(host, endpoint)))
  const endsHere = (route: ApiRoute) =>
    leadsOnlyTo(route, addresses) || route.way === 'unknown' || route.addresses.length === 0
  const passesHere = (route: ApiRoute) => endsHere(route) || route.way === 'local-balancer'
  if (ask && (routes.length === 0 || routes.some(passesHere))) return { result: { addresses } }

  // admin.conf comes last, and names the cluster's endpoint. A control plane's kubelet may well use its own API server.
  const main = routes.at(-1)
  const isAlone = isControlPlane(host) && independents.length === 0 && (!main || endsHere(main))
  if (!isAlone && dependents.length === 0) return {}
  const endpoint = `The API endpoint ${main?.endpoint ?? ''}`.trim()
  const outage =
    dependents.length > 0
      ? `The API endpoint of ${listSome(dependents)} leads to this node alone, so there is no API for them while it is down`
      : main && leadsOnlyTo(main, addresses)
        ? `${endpoint} leads to this node alone, so the cluster has no API while it is down`
        : `${endpoint} cannot be followed from this node, and no other control plane of the inventory answered`
  if (allow_downtime) return { warnings: [outage] }
  return refuse(outage, 'Point it at other control planes too, or accept that with `-e allow_downtime=true`.')
}
