export default [
  { module: 'read_baseline', args: { known: {} }, files: { '/etc/kubernetes/kubelet.conf': 'kind: Config\n' } },
]
