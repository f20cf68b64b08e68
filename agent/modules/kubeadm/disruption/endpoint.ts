import type * as specs from '../../../../protocol/modules/disruption/shared.ts'
import { readCredentials } from '../../../cluster/credentials.ts'
import { findStaticPod, flagsOf } from '../../../cluster/static-pods.ts'
import { parseAddress, splitHostPort } from '../../../formats/address.ts'
import type { Host } from '../../../host/host.ts'
import type { Module } from '../../module.ts'
import { refuse } from './refuse.ts'

export const checkEndpoint: Module<typeof specs.checkEndpoint> = async ({ allow_downtime }, host) => {
  const apiServer = findStaticPod(host, 'kube-apiserver')
  if (!apiServer) return { result: { skipped: true, msg: 'This host runs no API server' } }
  const endpoint = new URL(readCredentials(host.files, '/etc/kubernetes/admin.conf').server!).host
  if (!(await leadsOnlyTo(host, endpoint, flagsOf(apiServer)['advertise-address']))) return {}
  const outage = `The API endpoint ${endpoint} leads to this node alone, so the cluster has no API while it is away`
  if (allow_downtime) return { warnings: [outage] }
  return refuse(outage, 'Point it at other control planes too, or accept that with `-e allow_downtime=true`.')
}

/** Only the node's own address counts: a floating one that it holds at present would move. */
export async function leadsOnlyTo(host: Host, endpoint: string, address = ''): Promise<boolean> {
  const found = await host.network().resolve(splitHostPort(endpoint).host)
  return found.length > 0 && found.every((each) => parseAddress(each)?.text === parseAddress(address)?.text)
}
