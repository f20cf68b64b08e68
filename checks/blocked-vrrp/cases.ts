import { iptables, keepalived, recorded, wired } from '../../test/support/sample-network.ts'

const at = (host, firewall, ...holders) =>
  wired((hosts) => {
    keepalived(hosts, ...holders.map((name) => hosts[name]))
    Object.assign(hosts[host], { firewall, cni: undefined })
  })
const DROP = iptables('-A INPUT -p vrrp -j DROP')

export const cases = {
  'a deaf backup explains two holders': [at('cp2', DROP, 'cp1', 'cp2'), 'error blocked-vrrp cp2'],
  "ufw's default": [at('cp2', recorded('ufw'), 'cp1', 'cp2'), 'error blocked-vrrp cp2'],
  'a deaf holder does no harm yet': [at('cp1', DROP, 'cp1'), 'warning blocked-vrrp cp1'],
  'the group is allowed': [at('cp1', recorded('nft'), 'cp1')],
}
