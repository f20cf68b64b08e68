const give = (name, values) => (nodes) => {
  for (const [index, node] of Object.values(nodes).entries()) node.traits = { [name]: values[index] }
}

export const cases = {
  'one of three control planes': [give('the kernel', ['6.1', '5.10', '6.1', '6.1']), 'note unlike-peers cp2'],
  'a role may have its own': [give("kubelet's maxPods", ['50', '50', '50', '250'])],
  'no majority': [give('the kernel', ['6.1', '6.2', '6.3', '6.4'])],
  'no cluster DNS': [
    give("kubelet's clusterDNS", ['10.96.0.10', '10.96.0.10', 'not set', '10.96.0.10']),
    'warning unlike-peers cp3',
  ],
  'the runtime, as the Nodes report it': [
    (nodes) => {
      give('the kernel', [])(nodes)
      nodes.cp1.runtimeVersions = { cp1: 'containerd://1.6.9', cp2: 'containerd://2.1.4', cp3: 'containerd://2.1.4' }
    },
    'note unlike-peers cp1',
  ],
}
