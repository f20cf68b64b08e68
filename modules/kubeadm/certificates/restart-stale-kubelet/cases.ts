export default [{ live: 'It needs systemd; test/cluster/renew-ca.test.ts covers it.' }]
