export default [
  {
    args: { budget: 100_000, facts: { line: 'cannot use Canary-1234' } },
    files: {
      '/etc/kubernetes/kubelet.conf': 'kind: Config\nusers:\n- name: me\n  user:\n    token: Canary-1234\n',
      '/var/log/pods/kube-system_kube-proxy-x7k2p_0123456789/kube-proxy/0.log': '2031 stderr F bad: Canary-1234\n',
    },
    changes: [],
    result: {
      files: { '/etc/kubernetes/kubelet.conf': 'kind: Config\nusers:\n- name: me\n  user:\n    token: (hidden)\n' },
      logs: { 'pods/kube-system_kube-proxy-x7k2p/kube-proxy-01234567-0.log': '2031 stderr F bad: (hidden)\n' },
      facts: { line: 'cannot use (hidden)' },
    },
  },
]
