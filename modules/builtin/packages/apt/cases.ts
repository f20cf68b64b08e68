export default [
  {
    module: ['apt', 'apt_refresh', 'apt_clean'],
    live: 'It needs a package manager; test/cluster/packages.test.ts covers it.',
  },
]
