export default [
  {
    module: ['find_failed_join', 'record_failed_join', 'forget_failed_join'],
    live: 'It needs kubeadm; test/cluster/add-node.test.ts covers it.',
  },
]
