// What the removal of a host that is gone does not mend.
import type { Remains, Roster } from '../../../../protocol/reset.ts'
import { listSome } from '../../../report/text.ts'
import { hostIn, membersKnownAs, overlap } from '../../../topology/aliases.ts'
import { describe, votersIn, type Match, type Others } from './judge.ts'

/** The hosts whose way to the API ends at the one that is gone. */
export function dependentsOf({ aliases }: Match, { answering }: Others): string[] {
  const endsThere = (leadsTo: string[]) => leadsTo.length > 0 && leadsTo.every((each) => overlap([each], aliases))
  return answering.filter(([, { routes }]) => routes.some(({ leadsTo }) => endsThere(leadsTo))).map(([host]) => host)
}

export function losses({ unmanagedPods, localClaims }: Remains): string[] {
  return [
    ...unmanagedPods.map((pod) => `The pod ${pod} goes with the Node, and no controller makes it again`),
    ...localClaims.map((claim) => `The volume of the claim ${claim} was on this node, so its pod cannot run elsewhere`),
  ]
}

/** The settings that still name the host, and what is left of etcd. */
export function looseEnds(host: string, match: Match, roster: Roster, { answering }: Others, gone: string[]): string[] {
  const names = (places: string[] = []) => overlap(places.map(hostIn), match.aliases)
  const inFiles = answering.flatMap(([other, { etcdServers, balancers }]) => [
    ...(names(etcdServers) ? [{ other, place: "the API server's --etcd-servers" }] : []),
    ...balancers.filter(({ backends }) => names(backends)).map(({ program }) => ({ other, place: program })),
  ])
  const [members = [], ...overrides] = roster.members
  const left = votersIn(members.filter(({ id }) => !gone.includes(id)))
  return [
    ...[...new Set(inFiles.map(({ place }) => place))].map((place) => {
      const hosts = inFiles.filter((each) => each.place === place).map(({ other }) => other)
      return `Take ${host} out of ${place} on ${listSome([...new Set(hosts)])}`
    }),
    ...roster.mentions
      .filter(({ address }) => overlap([address], match.aliases))
      .map(({ place }) => `${place} in the ConfigMap kubeadm-config leads to ${host}; change it before a node joins`),
    ...membersKnownAs(match.aliases, overrides.flat()).map(
      (member) => `Remove the member ${describe(member)} of the etcd in --etcd-servers-overrides with etcdctl`,
    ),
    ...(match.member && left < 3 ? ['etcd is left with fewer than three voters, and cannot lose another'] : []),
  ]
}

/** A host that matches nothing has been removed already, or goes by another name. */
export function unclaimedNodes({ nodes }: Roster, { answering, silent }: Others): string[] {
  const claimed = [...answering.map(([, { name }]) => name), ...silent]
  return nodes
    .filter(({ name, ready }) => ready?.status === 'Unknown' && !overlap([name], claimed))
    .map(
      ({ name }) =>
        `The Node ${name} is silent, and no host is known as it. If it is this one, add \`-e gone_node=${name}\``,
    )
}
