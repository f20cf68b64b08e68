export default [{ live: 'It needs systemd; test/ansible/cases/settings-host.yml covers it.' }]
