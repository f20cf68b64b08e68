export default [{ live: 'It needs etcd; test/agent/cluster/quorum.ts covers it.' }]
