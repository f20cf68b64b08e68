export default [{ live: 'It needs a running etcd; test/cluster/restore-etcd.test.ts covers it.' }]
