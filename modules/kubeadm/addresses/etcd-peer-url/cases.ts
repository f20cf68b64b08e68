export default [{ live: 'It needs etcd; test/cluster/change-node-ip-ha.test.ts covers it.' }]
