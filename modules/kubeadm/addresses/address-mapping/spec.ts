import { argType, defineSpec, optional } from '#protocol/spec.ts'
import { madeBy } from '../../arguments.ts'
import { mapping, nodes } from '../arguments.ts'
import type { ClusterAddresses } from '../mapping.ts'

const clusterAddresses = madeBy<Record<string, ClusterAddresses>>('node_addresses_in_cluster', '')

const endpoint = argType('a host name or address, with a port unless that is 6443', (value) => {
  const url = `https://${String(value).replace(/^https:\/\//, '')}`
  if (!URL.canParse(url) || !/^[\w.:[\]-]+$/.test(url.slice(8))) return undefined
  return `${new URL(url).hostname}:${/:(\d+)$/.exec(url)?.[1] ?? 6443}`
})

export const addressMapping = defineSpec({
  name: 'address_mapping',
  about: "Works out each node's old and new address, or continues a move that an earlier run left unfinished.",
  args: {
    nodes,
    in_cluster: optional(clusterAddresses, 'The `nodes` of node_addresses_in_cluster.'),
    endpoint: optional(endpoint, "Moves the control plane's endpoint there."),
    extends: optional(mapping.type, 'A mapping of this run to add to.'),
  },
  returns: {
    mapping: 'The mapping.',
    under_way: 'Whether anything moves.',
    stranded: 'The control planes and etcd hosts that have lost their old address, or every address of their etcd.',
  },
})
