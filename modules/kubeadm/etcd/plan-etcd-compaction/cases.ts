export default [{ live: 'It needs etcd; test/agent/cluster/etcd-space.ts covers it.' }]
