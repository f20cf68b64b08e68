export default [
  {
    module: ['package_manager', 'open_package_files', 'discard_package_files'],
    live: 'It needs a package manager; test/cluster/packages.test.ts covers it.',
  },
]
