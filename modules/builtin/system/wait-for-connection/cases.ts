export default [
  { module: 'wait_for_connection', live: 'It needs a running host; test/ansible/cases/system-waits.yml covers it.' },
]
