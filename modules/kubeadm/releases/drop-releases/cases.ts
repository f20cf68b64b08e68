export default [{ live: 'It needs fetched programs; test/cluster/upgrade.test.ts covers it.' }]
