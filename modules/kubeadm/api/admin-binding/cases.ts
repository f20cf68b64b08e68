export default [{ live: 'It needs an API server; test/agent/cluster/admin-binding.ts covers it.' }]
