export default [{ live: 'It needs a package manager; test/cluster/upgrade.test.ts covers it.' }]
