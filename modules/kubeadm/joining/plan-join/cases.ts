export default [
  {
    module: ['identify_new_host', 'describe_peer', 'check_cluster_for_join', 'check_new_host'],
    live: 'It needs a cluster; test/cluster/add-node.test.ts covers it.',
  },
]
