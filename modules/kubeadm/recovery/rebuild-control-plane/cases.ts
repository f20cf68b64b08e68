export default [
  {
    module: ['rebuild_control_plane', 'adopt_rebuilt_host'],
    live: 'It needs a backup; test/controller/repairs/restore-etcd.ts and test/cluster/restore-etcd.test.ts cover it.',
  },
]
