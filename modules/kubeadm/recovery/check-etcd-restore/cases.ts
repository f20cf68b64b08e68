export default [
  {
    module: ['find_etcd_copy', 'send_etcd_copy', 'check_restore_on_host'],
    live: 'It needs a real snapshot; test/controller/repairs/restore-etcd.ts and test/cluster/restore-etcd.test.ts cover it.',
  },
]
