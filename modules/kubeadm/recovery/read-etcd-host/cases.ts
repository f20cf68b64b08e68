export default [
  {
    module: ['read_etcd_host', 'read_member_settings', 'dial_etcd_peers', 'mark_etcd_objects'],
    live: 'It needs the data of a member; test/controller/repairs/restore-etcd.ts and test/cluster/recover-etcd-ha.test.ts cover it.',
  },
]
