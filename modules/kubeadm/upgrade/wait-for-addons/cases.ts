export default [{ live: 'It needs an API server; test/cluster/upgrade.test.ts covers it.' }]
