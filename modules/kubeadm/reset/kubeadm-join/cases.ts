export default [
  {
    module: ['join_needs', 'prepare_join', 'join_node', 'finish_join'],
    live: 'It needs a running cluster; test/cluster/reset-and-rejoin.test.ts covers it.',
  },
]
