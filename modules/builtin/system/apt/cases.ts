export default [
  { module: ['apt', 'apt_refresh'], live: 'It needs a package manager; test/agent/modules/system.ts covers it.' },
]
