export default [
  {
    module: ['install_runtime', 'read_runtime_sources'],
    live: 'It needs a package manager; test/cluster/add-node.test.ts covers it.',
  },
]
