export default [{ live: 'It needs an API server; test/cluster/purge-proxy-env.test.ts covers it.' }]
