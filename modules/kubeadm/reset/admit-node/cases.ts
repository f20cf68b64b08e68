export default [
  {
    module: ['share_keys', 'admit_node', 'arm_token'],
    live: 'It needs a running cluster; test/cluster/reset-and-rejoin.test.ts covers it.',
  },
]
