import { keepalived, VIP, wired } from '../../test/support/sample-network.ts'

const heldBy = (holders, plant = (_hosts) => {}) =>
  wired((hosts) => (keepalived(hosts, ...holders.map((name) => hosts[name])), plant(hosts)))
const dialled =
  (outcome) =>
  ({ w1 }) => {
    w1.dials.push({ kind: 'api', address: VIP, port: 8443, outcome })
    w1.addresses.servers[0].answers = outcome === 'open'
  }
const asKubeVip = ({ cp1, cp2, cp3 }) => {
  for (const node of [cp1, cp2, cp3]) node.vips = node.addresses.vips = [{ program: 'kube-vip', address: VIP }]
}

export const cases = {
  'one holder': [heldBy(['cp1'])],
  'no holder explains that nothing answers': [heldBy([], dialled('unreachable')), 'error vip-holder cp1'],
  'a host that was not examined has it': [heldBy([], dialled('open'))],
  'a router id differs': [
    heldBy(['cp1', 'cp3'], ({ cp3 }) => (cp3.vips[0].vrrp.routerId = 52)),
    'error vip-holder cp3',
  ],
  'a peer is not listed': [
    heldBy(['cp1', 'cp3'], ({ cp1 }) => (cp1.vips[0].vrrp.peers = ['192.0.2.12'])),
    'error vip-holder cp1',
  ],
  'somebody has added it by hand': [heldBy(['cp1', 'w1']), 'error vip-holder w1'],
  'no reason shows': [heldBy(['cp1', 'cp2']), 'warning control-plane-health cp1', 'warning control-plane-health cp2'],
  'two kube-vips': [heldBy(['cp1', 'cp2'], asKubeVip), 'error vip-holder cp1', 'error vip-holder cp2'],
  'kube-vip has no API to be elected through': [
    heldBy([], (hosts) => {
      for (const step of [asKubeVip, dialled('silent')]) step(hosts)
      for (const plane of [hosts.cp1, hosts.cp2, hosts.cp3]) plane.api = { health: 'refused' }
    }),
    ...['cp1', 'cp2', 'cp3'].map((host) => `error control-plane-health ${host}`),
  ],
}
