export default [{ live: 'It needs a running host; test/ansible/cases/system-facts.yml covers it.' }]
