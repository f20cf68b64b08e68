export default [{ live: 'It needs a running host; test/ansible/cases/system-commands.yml covers it.' }]
