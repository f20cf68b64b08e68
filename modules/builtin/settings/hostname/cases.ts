const hosts = '127.0.0.1 localhost\n10.0.0.5 w1.example.org w1\n'

export default [
  {
    args: { name: 'w1', use: 'systemd' },
    files: { '/etc/hostname': 'old\n', '/etc/hosts': hosts },
    changes: ['write /etc/hostname', 'write /etc/machine-info'],
    result: { ansible_facts: { ansible_fqdn: 'w1.example.org', ansible_domain: 'example.org' } },
  },
  { args: { name: 'w1' }, files: { '/etc/hostname': '# ours\r\nw1' }, changes: [], result: { name: 'w1' } },
  {
    args: { name: 'w1', use: 'redhat' },
    files: { '/etc/sysconfig/network': 'NETWORKING=yes\nHOSTNAME=old\n' },
    changes: ['write /etc/sysconfig/network'],
  },
]
