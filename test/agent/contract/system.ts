const compared = 'It needs a running host; test/ansible/cases/system-*.yml compare it with Ansible.'
const planned = 'It needs a package manager; test/agent/modules/system.ts plans it on recorded answers.'
const rebooted = 'It needs a host that can reboot; test/cluster/ansible.test.ts has one.'

export default [
  {
    module: 'sysctl',
    args: { name: 'net.ipv4.ip_forward', value: 1 },
    files: { '/etc/sysctl.conf': '# ours\n' },
    changes: ['write /etc/sysctl.conf'],
  },
  {
    module: 'sysctl',
    args: { name: 'vm.swappiness', state: 'absent' },
    files: { '/etc/sysctl.conf': 'vm.swappiness = 10\nkernel.panic = 5\n' },
    changes: ['write /etc/sysctl.conf'],
  },
  {
    module: 'modprobe',
    args: { name: 'nf_conntrack', params: 'hashsize=4096', persistent: 'present' },
    files: { '/etc/modprobe.d/old.conf': 'options nf-conntrack hashsize=1\n' },
    changes: [
      'create folder /etc/modules-load.d',
      'write /etc/modules-load.d/nf_conntrack.conf',
      'write /etc/modprobe.d/old.conf',
      'write /etc/modprobe.d/nf_conntrack.conf',
    ],
  },
  {
    module: 'modprobe',
    args: { name: 'overlay', state: 'absent', persistent: 'absent' },
    files: { '/etc/modules-load.d/k8s.conf': 'overlay\nbr_netfilter\n' },
    changes: ['write /etc/modules-load.d/k8s.conf'],
  },
  ...[
    'command',
    'shell',
    'raw',
    'script',
    'run_script',
    'systemd',
    'wait_for',
    'wait_for_connection',
    'ping',
    'setup',
  ].map((module) => ({ module, live: compared })),
  ...['package', 'package_manager', 'apt', 'apt_refresh', 'dnf', 'dnf_refresh'].map((module) => ({
    module,
    live: planned,
  })),
  ...['reboot', 'note_boot', 'end_boot'].map((module) => ({ module, live: rebooted })),
]
