export default [{ live: 'It needs a running cluster; test/cluster/reset-and-rejoin.test.ts covers it.' }]
