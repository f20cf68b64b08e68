export default [{ live: 'It needs a running host; test/ansible/cases/system-services.yml covers it.' }]
