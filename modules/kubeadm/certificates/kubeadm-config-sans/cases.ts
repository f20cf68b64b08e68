export default [{ live: 'It needs an API server; test/cluster/change-node-ip.test.ts covers it.' }]
