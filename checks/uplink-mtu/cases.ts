import { FLANNEL, wired } from '../../test/support/sample-network.ts'

const uplink = (node) => node.ports.interfaces[0]

export const cases = {
  'one host is smaller, which explains its tunnel': [
    wired(({ w1 }) => ((uplink(w1).device.mtu = 1400), (w1.podLinks.tunnels = [FLANNEL]))),
    'warning uplink-mtu w1',
  ],
  'of as many, those that are not 1500': [
    wired(({ cp1, cp2 }) => (uplink(cp1).device.mtu = uplink(cp2).device.mtu = 9000)),
    'warning uplink-mtu cp1',
    'warning uplink-mtu cp2',
  ],
  'another subnet may differ': [
    wired(({ w1 }) => Object.assign(uplink(w1), { prefix: 32, device: { name: 'eth0', mtu: 1460 } })),
  ],
}
