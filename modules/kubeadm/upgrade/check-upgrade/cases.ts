export default [{ live: 'It needs the programs of another version; test/cluster/upgrade.test.ts covers it.' }]
