export default [{ live: 'It needs a running host; test/ansible/cases/python-modules.yml covers it.' }]
