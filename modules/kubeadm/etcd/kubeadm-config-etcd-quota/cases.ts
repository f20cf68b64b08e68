export default [{ live: 'It needs an API server; test/agent/cluster/etcd-space.ts covers it.' }]
