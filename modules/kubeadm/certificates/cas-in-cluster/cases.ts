export default [{ live: 'It needs an API server; test/cluster/renew-ca.test.ts covers it.' }]
