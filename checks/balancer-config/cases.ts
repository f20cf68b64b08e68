import { balance, wired } from '../../test/support/sample-network.ts'

const backends = (...all) => wired(({ w1 }) => balance(w1, ...all))

export const cases = {
  'all control planes, by address or by name': [backends('192.0.2.11:6443', '192.0.2.12:6443', 'cp3:6443')],
  'one is lacking': [backends('192.0.2.11:6443', '192.0.2.12:6443'), 'warning balancer-config w1'],
  'an unknown backend may lead to it': [backends('192.0.2.11:6443', 'lb.example:6443')],
  'it serves only its own API server': [wired(({ cp1 }) => balance(cp1, '127.0.0.1:6443'))],
  'a wrong port': [backends('192.0.2.11:6443', '192.0.2.12:6443', '192.0.2.13:6433!'), 'warning balancer-config w1'],
}
