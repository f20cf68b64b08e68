export default [{ live: 'It needs a running etcd; test/cluster/recover-etcd-ha.test.ts covers it.' }]
