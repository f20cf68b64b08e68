export default [{ live: 'It needs a running host; test/ansible/cases/system-waits.yml covers it.' }]
