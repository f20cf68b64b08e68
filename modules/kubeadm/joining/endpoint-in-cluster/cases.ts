export default [{ live: 'It needs an API server; test/cluster/add-node.test.ts covers it.' }]
