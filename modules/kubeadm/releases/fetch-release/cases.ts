export default [
  {
    module: ['fetch_release', 'find_release'],
    live: 'It needs a package manager; test/cluster/upgrade.test.ts covers it.',
  },
]
