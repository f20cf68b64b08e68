export default [{ live: 'It needs a package manager; test/cluster/releases.test.ts covers it.' }]
