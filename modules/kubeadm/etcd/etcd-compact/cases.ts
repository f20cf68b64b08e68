export default [{ live: 'It needs etcd; test/agent/cluster/etcd-space.test.ts covers it.' }]
