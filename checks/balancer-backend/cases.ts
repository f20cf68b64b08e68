import { balance, fail, iptables, wired } from '../../test/support/sample-network.ts'

const silentThird = (plant) =>
  wired((hosts) => (balance(hosts.w1, '192.0.2.11:6443', '192.0.2.12:6443', '192.0.2.13:6443!'), plant(hosts)))

export const cases = {
  'a backend does not answer': [silentThird(() => {}), 'warning balancer-backend w1'],
  'its API server is failing': [
    silentThird(({ cp3 }) => (cp3.api = { health: 'refused' })),
    'error control-plane-health cp3',
  ],
  'its firewall blocks the balancer': [
    silentThird(
      ({ cp3, w1 }) => ((cp3.firewall = iptables('-A INPUT -s 192.0.2.21/32 -j DROP')), fail([w1], cp3, 6443)),
    ),
    'error blocked-port cp3',
  ],
}
