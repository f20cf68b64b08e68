function withoutRange({ cp1 }, { cnis = ['flannel'], isOn = true, room = 256, seconds = 60 } = {}) {
  cp1.cluster.cnis = cnis
  cp1.rangeAllocation = { manifest: 'kcm.yaml', isOn, pools: [{ range: '10.244.0.0/16', mask: 24, nodes: room }] }
  Object.assign(cp1.cluster.nodes.at(-1), { podRanges: [], created: cp1.now - seconds * 1000, notReady: undefined })
}

export const cases = {
  'allocation is off, which explains a Node that is not Ready': [
    (nodes) => (
      withoutRange(nodes, { isOn: false }),
      (nodes.cp1.cluster.nodes.at(-1).notReady = 'cni not initialized')
    ),
    'error pod-range w1',
  ],
  'the range is used up': [(nodes) => withoutRange(nodes, { room: 3, seconds: 1 }), 'error pod-range w1'],
  'the Node is new': [(nodes) => withoutRange(nodes, { seconds: 1 })],
  'a bridge needs the range that other Nodes have': [
    (nodes) => withoutRange(nodes, { cnis: [] }),
    'error pod-range w1',
  ],
  'Calico needs none': [(nodes) => withoutRange(nodes, { cnis: ['calico'], isOn: false })],
  'every range is set by hand': [
    (nodes) => {
      withoutRange(nodes, { cnis: [], isOn: false })
      for (const each of nodes.cp1.cluster.nodes) each.podRanges = []
    },
  ],
}
