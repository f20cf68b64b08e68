import { defineSpec } from '#protocol/spec.ts'
import { mapping } from '../arguments.ts'

export const addressLeftovers = defineSpec({
  name: 'address_leftovers',
  about: "Lists the files in /etc and kubelet's folder that still name an old address.",
  args: { mapping },
  returns: { leftovers: 'Each place and the addresses in it.' },
})

export const addressLeftoversInCluster = defineSpec({
  name: 'address_leftovers_in_cluster',
  about: 'Lists the ConfigMaps and workloads that still name an old address, and the host-network pods of moved nodes.',
  cluster: true,
  args: { mapping },
  returns: { leftovers: 'Each place and the addresses in it.' },
})
