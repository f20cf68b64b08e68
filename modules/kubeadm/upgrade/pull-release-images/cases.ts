export default [{ live: 'It needs a container runtime; test/cluster/upgrade.test.ts covers it.' }]
