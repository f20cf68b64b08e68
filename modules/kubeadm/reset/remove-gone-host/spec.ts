import { defaulted, defineSpec, defineStep, flag, listOf, optional, text } from '#protocol/spec.ts'
import type { HostLeftovers, Membership } from '../model.ts'

const goneHost = {
  node: optional(text, "The name of the host's Node, where the host's own name and address do not tell."),
  targets: defaulted(listOf(text), [], 'The inventory names of all the hosts that this run removes.'),
  allow_downtime: defaulted(flag, false, "Go on although another host's way to the API leads to this one alone."),
  allow_cluster_api: defaulted(flag, false, 'Remove a machine of Cluster API.'),
}

export const checkGoneHost = defineSpec({
  name: 'check_gone_host',
  about:
    'Finds the Node and the etcd member of a host that is gone for good. It fails if the host, its kubelet or its ' +
    'member still answers, or if etcd cannot safely lose the member.',
  args: goneHost,
  returns: { todo: '`remove`, or `nothing` if the cluster has neither.' },
})

export const removeGoneHost = defineSpec({
  name: 'remove_gone_host',
  about:
    "Makes the checks of `check_gone_host`. Then it has a control plane take a snapshot of etcd, remove the host's " +
    'member and delete its Node.',
  args: goneHost,
})

export const readRoster = defineStep<{}, { roster: Membership }>('read_roster')

export const findRemains = defineStep<
  { node?: string; addresses: string[]; ports: number[] },
  { remains: HostLeftovers }
>('find_remains')

export const removeGoneMember = defineStep<{ id: string; name: string; gone: string[] }>('remove_gone_member')
