export default [{ live: 'It needs an API server; test/agent/cluster/stale-credentials.ts covers it.' }]
