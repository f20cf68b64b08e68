import { FLANNEL, iptables, recorded, wired } from '../../test/support/sample-network.ts'

const over = (tunnel, plant) =>
  wired((hosts) => {
    for (const node of Object.values(hosts))
      Object.assign(node, { podLinks: { tunnels: tunnel ? [tunnel] : [] }, cni: undefined })
    plant(hosts)
  })
const IPIP = { name: 'tunl0', kind: 'IPIP', mtu: 1480, isRouted: true }
const DROP_VXLAN = '-A INPUT -p udp -m udp --dport 8472 -j DROP'
const CALICO = [':INPUT DROP', ':cali-INPUT -', '-A INPUT -j cali-INPUT']
const withBgp = (sessions, ...blocked) =>
  over(undefined, (hosts) => {
    for (const { ports } of Object.values(hosts)) ports.bgpSessions = sessions
    for (const host of blocked) hosts[host].firewall = iptables('-A INPUT -p tcp -m tcp --dport 179 -j DROP')
  })

export const cases = {
  'VXLAN, which explains DNS': [
    over(FLANNEL, ({ w1 }) => ((w1.firewall = iptables(DROP_VXLAN)), (w1.dnsQueries.servers[0].answer = 'ETIMEOUT'))),
    'error blocked-overlay w1',
  ],
  "ufw's default": [over(FLANNEL, ({ w1 }) => (w1.firewall = recorded('ufw'))), 'error blocked-overlay w1'],
  'the port is allowed': [over(FLANNEL, ({ w1 }) => (w1.firewall = recorded('nft')))],
  'the CNI has another port': [over({ ...FLANNEL, port: 4789 }, ({ w1 }) => (w1.firewall = iptables(DROP_VXLAN)))],
  'there is no overlay': [over(undefined, ({ w1 }) => (w1.firewall = iptables(DROP_VXLAN)))],
  IPIP: [over(IPIP, ({ w1 }) => (w1.firewall = iptables('-A OUTPUT -p ipencap -j DROP'))), 'error blocked-overlay w1'],
  'IPIP may pass as an answer': [over(IPIP, ({ w1 }) => (w1.firewall = recorded('ufw'))), 'warning blocked-overlay w1'],
  "Calico's own chain may accept it": [over(IPIP, ({ w1 }) => (w1.firewall = iptables(...CALICO)))],
  'that doubt is told where DNS fails': [
    over(IPIP, ({ w1 }) => ((w1.firewall = iptables(...CALICO)), (w1.dnsQueries.servers[0].answer = 'ETIMEOUT'))),
    'note blocked-overlay w1',
  ],
  'BGP at both ends': [withBgp(0, 'cp1', 'w1'), 'error blocked-overlay cp1', 'error blocked-overlay w1'],
  'BGP needs only one direction': [withBgp(0, 'w1')],
  'nodes that peer with a router': [withBgp(1, 'cp1', 'w1')],
}
