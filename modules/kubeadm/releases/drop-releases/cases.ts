export default [{ live: 'It needs fetched programs; test/cluster/releases.test.ts covers it.' }]
