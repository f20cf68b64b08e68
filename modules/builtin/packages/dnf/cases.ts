export default [
  { module: ['dnf', 'dnf_refresh'], live: 'It needs a package manager; test/cluster/packages.test.ts covers it.' },
]
