import { FLANNEL, wired } from '../../test/support/sample-network.ts'

const links = (mtu, ...tunnels) => wired(({ w1 }) => (w1.podLinks = { tunnels, largestMtu: { place: 'cni0', mtu } }))

export const cases = {
  'flannel as it sets itself up': [links(1450, FLANNEL)],
  'no room for the headers': [links(1450, { ...FLANNEL, mtu: 1500 }), 'warning pod-mtu w1'],
  'pods are larger than the tunnel': [links(1500, FLANNEL), 'warning pod-mtu w1'],
  'pods are larger than the uplink': [links(9000), 'warning pod-mtu w1'],
  "Cilium's device is as large as the uplink": [
    links(1500, { name: 'cilium_vxlan', kind: 'VXLAN', mtu: 1500, isRouted: false }),
  ],
  'the CNI may use a second network': [
    wired((hosts) => {
      links(9000)(hosts)
      hosts.w1.ports.interfaces.push({ address: '198.51.100.21', prefix: 24, device: { name: 'eth1', mtu: 9000 } })
    }),
  ],
}
