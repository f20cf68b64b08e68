export default [{ live: 'It needs an API server; test/cluster/reconfigure.test.ts covers it.' }]
