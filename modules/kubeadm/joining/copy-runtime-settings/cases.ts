export default [
  {
    module: ['copy_runtime_settings', 'read_runtime_settings'],
    live: 'It needs systemd; test/cluster/add-node.test.ts covers it.',
  },
]
