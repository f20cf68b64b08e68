export default [{ live: 'It needs a running host; test/ansible/cases/language-async.yml covers it.' }]
