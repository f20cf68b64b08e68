export default [{ live: 'It needs an API server; test/cluster/doctor.test.ts covers it.' }]
