export default [
  { module: ['dnf', 'dnf_refresh'], live: 'It needs a package manager; test/agent/modules/system.ts covers it.' },
]
