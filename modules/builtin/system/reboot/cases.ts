export default [
  {
    module: ['note_boot', 'end_boot'],
    live: 'It needs a host that can reboot; test/cluster/ansible.test.ts covers it.',
  },
]
