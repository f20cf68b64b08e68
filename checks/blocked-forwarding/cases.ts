import { iptables, recorded, wired } from '../../test/support/sample-network.ts'

const on = (firewall) => wired(({ w1 }) => (w1.firewall = firewall))
const FLANNELS = ['-s', '-d'].map((end) => `-A FLANNEL-FWD ${end} 10.244.0.0/16 -j ACCEPT`)
const calico = (firewall) =>
  wired(
    ({ w1 }) => (
      (w1.podLinks.route = { device: 'cali0123456789a', destination: '10.244.7.1' }),
      (w1.firewall = firewall)
    ),
  )

export const cases = {
  "Docker's policy, which explains DNS on another node": [
    wired(
      ({ cp1, w1 }) => ((cp1.firewall = iptables(':FORWARD DROP')), (w1.dnsQueries.servers[0].answer = 'ETIMEOUT')),
    ),
    'error blocked-forwarding cp1',
  ],
  'flannel accepts its range': [
    on(iptables(':FORWARD DROP', ':FLANNEL-FWD -', '-A FORWARD -j FLANNEL-FWD', ...FLANNELS)),
  ],
  'only DNS': [on(iptables('-A FORWARD -p udp -m udp --dport 53 -j DROP')), 'error blocked-forwarding w1'],
  'a rule for other traffic': [
    on(iptables('-A FORWARD -o docker0 -j DROP', '-A FORWARD -d 169.254.169.254/32 -j DROP')),
  ],
  'Calico accepts before the policy': [
    calico(iptables(':FORWARD DROP', ':cali-FORWARD -', '-A FORWARD -j cali-FORWARD')),
  ],
  'but not before firewalld': [calico(recorded('firewalld')), 'error blocked-forwarding w1'],
  'Cilium does not use the chain': [
    wired(({ w1 }) => ((w1.cni = undefined), (w1.firewall = iptables(':FORWARD DROP')))),
  ],
}
