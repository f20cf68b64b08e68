export default [
  {
    module: ['finish_joining', 'read_plane_pattern', 'check_join', 'run_join', 'record_join'],
    live: 'It needs kubeadm; test/cluster/add-node.test.ts covers it.',
  },
]
