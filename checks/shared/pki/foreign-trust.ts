// Which of a host's files have another CA than the rest of the cluster.
import { commonest, type ClusterFacts, type NodeFacts } from '#controller/doctor/check.ts'
import { groupBy } from '#lib/data.ts'
import { listSome } from '#lib/words.ts'
import type { Facts } from '#protocol/health.ts'

type Trust = Facts['pki']['trust'][number]

export function foreignTrust({ pki }: NodeFacts, facts: ClusterFacts) {
  return groupBy(pki?.trust ?? [], ({ authority }) => authority).flatMap((group) => {
    const { authority } = group[0]!
    const usual = usualKeys(authority, facts)
    const odd = group.filter(({ keyIds }) => usual && !keyIds.some((id) => usual.keyIds.includes(id)))
    return usual && odd.length > 0 ? { authority, odd, usual } : []
  })
}

/** The file of a CA with which fix-pki would sign, although the cluster has another. */
export function foreignCaFile(node: NodeFacts, facts: ClusterFacts): string | undefined {
  const odd = foreignTrust(node, facts).flatMap((each) => each.odd)
  return odd.find(({ place, authority }) => place.endsWith(`/${authority}`))?.place
}

/** What cluster-info says, and else what most control planes have, or without them most hosts of etcd. */
function usualKeys(authority: string, { nodes, planes, cluster }: ClusterFacts): Omit<Trust, 'authority'> | undefined {
  if (authority === 'ca.crt' && cluster?.caKeyIds.length)
    return { place: 'ConfigMap kube-public/cluster-info', keyIds: cluster.caKeyIds }
  const fileOf = ({ host, pki }: NodeFacts) => {
    const file = pki?.trust.find((each) => each.authority === authority)
    return file ? { host, keyIds: file.keyIds } : []
  }
  const onPlanes = planes.flatMap(fileOf)
  const files = onPlanes.length > 0 ? onPlanes : nodes.filter(({ role }) => role === 'etcd').flatMap(fileOf)
  const usual = commonest(files.map(({ keyIds }) => keyIds.join()))
  const holders = files.filter(({ keyIds }) => keyIds.join() === usual)
  return (
    holders[0] && {
      ...holders[0],
      place: `${authority.endsWith('.crt') ? authority : 'the CA'} on ${listSome(holders.map(({ host }) => host))}`,
    }
  )
}
