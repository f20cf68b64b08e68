export default [{ live: 'It needs etcd; test/cluster/renew-ca.test.ts covers it.' }]
