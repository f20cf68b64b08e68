import { addressPair, SWAP } from '../../../../test/support/sample-hosts.ts'

export default [
  {
    module: 'address_leftovers',
    // After a swap no address is gone, so here one node moves away.
    args: { mapping: { ...SWAP, pairs: [addressPair('cp1', '192.0.2.11', '192.0.2.31')] } },
    files: {
      '/etc/cni/net.d/10-own.conf': '{"api":"192.0.2.11"}',
      '/etc/cni/net.d/20-other.conf': '{"api":"192.0.2.110"}',
    },
    changes: [],
    result: { leftovers: [{ place: '/etc/cni/net.d/10-own.conf', addresses: ['192.0.2.11'] }] },
    warnings: ['/etc/cni/net.d/10-own.conf still names 192.0.2.11'],
  },
  {
    module: 'address_leftovers_in_cluster',
    live: 'It needs an API server; test/cluster/change-node-ip.test.ts covers it.',
  },
]
