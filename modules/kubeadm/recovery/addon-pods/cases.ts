export default [{ live: 'It needs a running cluster; test/cluster/restore-etcd.test.ts covers it.' }]
