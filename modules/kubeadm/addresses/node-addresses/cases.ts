import { movedControlPlane } from '../../../../test/support/sample-hosts.ts'

export default [
  {
    module: 'node_addresses',
    args: { wanted: '192.0.2.11' },
    files: movedControlPlane,
    changes: [],
    result: { node: { name: 'cp2', control_plane: true, wanted: ['192.0.2.11'], recorded: ['192.0.2.12'] } },
  },
  {
    module: 'node_addresses_in_cluster',
    live: 'It needs an API server; test/cluster/change-node-ip.test.ts covers it.',
  },
]
