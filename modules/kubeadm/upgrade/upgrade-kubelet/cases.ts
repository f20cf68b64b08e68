export default [{ live: 'It needs systemd; test/cluster/upgrade.test.ts covers it.' }]
