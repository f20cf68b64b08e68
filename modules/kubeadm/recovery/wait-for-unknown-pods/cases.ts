export default [
  {
    module: ['wait_for_unknown_pods', 'list_running_pods', 'find_unknown_pods'],
    live: 'It needs a running cluster; test/cluster/restore-etcd.test.ts covers it.',
  },
]
