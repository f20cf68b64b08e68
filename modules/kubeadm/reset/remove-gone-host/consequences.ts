// What the removal of a host that is gone leaves for the operator to do.
import { hostIn, membersKnownAs, overlap } from '#controller/run/aliases.ts'
import { listSome } from '#lib/words.ts'
import { memberName, voters } from '#protocol/etcd-members.ts'
import type { HostLeftovers, Membership } from '../model.ts'
import type { Match, Others } from './match.ts'

/** The hosts whose way to the API ends at the one that is gone. */
export function dependentsOf({ aliases }: Match, { answering }: Others): string[] {
  const endsThere = (leadsTo: string[]) => leadsTo.length > 0 && leadsTo.every((each) => overlap([each], aliases))
  return answering.filter(([, { routes }]) => routes.some(({ leadsTo }) => endsThere(leadsTo))).map(([host]) => host)
}

export function lossWarnings({ unmanagedPods, localClaims }: HostLeftovers): string[] {
  return [
    ...unmanagedPods.map((pod) => `The pod ${pod} goes with the Node, and no controller makes it again`),
    ...localClaims.map((claim) => `The volume of the claim ${claim} was on this node, so its pod cannot run elsewhere`),
  ]
}

/** The settings that still name the host, and what is left of etcd. */
export function remainingSteps(host: string, match: Match, membership: Membership, others: Others, gone: string[]) {
  const names = (places: string[] = []) => overlap(places.map(hostIn), match.aliases)
  const inFiles = others.answering.flatMap(([other, { etcdServers, balancers }]) => [
    ...(names(etcdServers) ? [{ other, place: "the API server's --etcd-servers" }] : []),
    ...balancers.filter(({ backends }) => names(backends)).map(({ program }) => ({ other, place: program })),
  ])
  const [members = [], ...overrides] = membership.members
  const left = voters(members).filter(({ id }) => !gone.includes(id)).length
  return [
    ...[...new Set(inFiles.map(({ place }) => place))].map((place) => {
      const hosts = inFiles.filter((each) => each.place === place).map(({ other }) => other)
      return `Take ${host} out of ${place} on ${listSome([...new Set(hosts)])}`
    }),
    ...membership.mentions
      .filter(({ address }) => overlap([address], match.aliases))
      .map(({ place }) => `${place} in the ConfigMap kubeadm-config leads to ${host}; change it before a node joins`),
    ...membersKnownAs(match.aliases, overrides.flat()).map(
      (member) => `Remove the member ${memberName(member)} of the etcd in --etcd-servers-overrides with etcdctl`,
    ),
    ...(match.member && left < 3 ? ['etcd is left with fewer than three voters, and cannot lose another'] : []),
  ]
}

/** A host that matches nothing has been removed already, or goes by another name. */
export function unclaimedNodes({ nodes }: Membership, { answering, silent }: Others): string[] {
  const claimed = [...answering.map(([, { name }]) => name), ...silent]
  return nodes
    .filter(({ name, ready }) => ready?.status === 'Unknown' && !overlap([name], claimed))
    .map(
      ({ name }) =>
        `The Node ${name} is silent, and no host is known as it. If it is this one, add \`-e gone_node=${name}\``,
    )
}
