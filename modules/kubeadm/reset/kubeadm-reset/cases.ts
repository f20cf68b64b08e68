export default [
  {
    module: ['stop_node', 'unmount_volumes', 'wipe_node'],
    live: 'It needs a running cluster; test/cluster/reset-and-rejoin.test.ts covers it.',
  },
]
