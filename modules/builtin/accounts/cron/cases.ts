const files = { '/usr/bin/crontab': '', '/etc/cron.d/prune': '#Ansible: prune\n@daily root crictl rmi --prune\n' }

export default [
  {
    args: { name: 'trim', job: 'fstrim -a', hour: 3, user: 'root', cron_file: 'prune' },
    files,
    changes: ['write /etc/cron.d/prune'],
    result: { jobs: ['prune', 'trim'] },
  },
  { args: { name: 'prune', state: 'absent', cron_file: 'prune' }, files, changes: ['remove /etc/cron.d/prune'] },
]
