export const cases = {
  'the Node was deleted': [({ cp1 }) => cp1.cluster.nodes.pop(), 'error missing-node w1'],
  'kubelet cannot reach the API to register': [
    ({ cp1, w1 }) => (cp1.cluster.nodes.pop(), (w1.addresses.servers[0].answers = false)),
    'error control-plane-health w1',
  ],
}
