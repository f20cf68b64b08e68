export default [{ live: 'It needs systemd; test/cluster/restore-etcd.test.ts covers it.' }]
