export default [{ live: 'It needs a package manager; test/cluster/packages.test.ts covers it.' }]
