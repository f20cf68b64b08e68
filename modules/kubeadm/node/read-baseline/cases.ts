export default [
  {
    args: { known: {} },
    files: { '/etc/kubernetes/kubelet.conf': 'kind: Config\n' },
    changes: [],
    result: { entries: { '/etc/kubernetes/kubelet.conf': { text: 'kind: Config\n' } } },
  },
]
