export default [
  {
    module: ['read_roster', 'find_remains', 'remove_gone_member'],
    live: 'It needs a running cluster; test/cluster/spray.test.ts covers it.',
  },
]
