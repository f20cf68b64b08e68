export default [
  { module: 'survey_for_backup', args: {}, files: {}, changes: [], result: { survey: undefined } },
  { module: 'send_backup', live: 'It needs etcd; test/controller/backups/playbook.ts covers it.' },
]
