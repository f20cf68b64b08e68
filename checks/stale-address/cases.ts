import t from 'tap'
import { server, set, takeDown } from '../../test/support/sample-facts.ts'
import { diagnose, stopUnit } from '../../test/support/sample-layout-facts.ts'
import { PLANES, VIP } from '../../test/support/sample-layouts.ts'

export const cases = {
  'a control plane moved, with all that follows': [
    ({ cp2 }) => takeDown(set(cp2, { held: ['192.0.2.50'] })),
    'error stale-address cp2 run change-node-ip',
  ],
  'a worker moved, and only /etc/hosts has not heard': [
    ({ w1, cp1 }) => (w1.held = cp1.cluster.nodes[3].addresses = ['192.0.2.50']),
    'warning stale-address w1 run change-node-ip',
  ],
  'a healthy API server advertises a VIP': [
    ({ cp1 }) => cp1.addresses.own.push({ place: '/m/kube-apiserver.yaml', address: '192.0.2.100' }),
  ],
  'a dead endpoint among several control planes may be a VIP': [
    ({ cp1 }) => cp1.cluster.servers.push(server('192.0.2.99', false)),
    'error stale-address cp1',
  ],
}

export const layoutCases = {
  'a host of etcd has moved': [
    'apart',
    ({ e1 }) => stopUnit(set(e1, { held: ['192.0.2.50'] })),
    'error e1: e1 no longer holds 192.0.2.31 → run change-node-ip',
  ],
  '--etcd-servers names a former member': [
    'apart',
    ({ cp1 }) => set(cp1.addresses.etcdServers[0], { address: '192.0.2.99', answers: false }),
    'warning cp1: etcd is sought at 192.0.2.99, where no member is',
  ],
  'one backend is stale': [
    'spray',
    ({ w1 }) => set(w1.addresses.backends[0][0], { address: '192.0.2.99', answers: false }),
    'warning w1: A balancer leads to 192.0.2.99, which no control plane holds',
  ],
  'all are, which explains the Node': [
    'spray',
    ({ w1, cp1 }) => {
      for (const each of w1.addresses.backends[0]) set(each, { address: '192.0.2.99', answers: false })
      cp1.cluster.nodes.at(-1).notReady = 'silent'
    },
    'error w1: A balancer leads to 192.0.2.99, which no control plane holds',
  ],
  'a backend that is only down, and left out of the run, is not stale': [
    'spray',
    (hosts) => (delete hosts.cp3, (hosts.w1.addresses.backends[0][2].answers = false)),
  ],
  'a Node that has the VIP for an address has lost nothing': [
    'vip',
    ({ cp1 }) => cp1.cluster.nodes[1].addresses.push(VIP),
  ],
}

t.test('a move names every place that has the old address', async (t) => {
  const [{ evidence }] = diagnose('spray', ({ cp2 }) => (cp2.held = ['192.0.2.50'])).roots
  for (const place of [
    '/etc/etcd.env',
    '/etc/nginx/nginx.conf on w1',
    "kube-apiserver's --etcd-servers on cp1, cp2, cp3",
  ])
    t.ok(evidence.includes(`${place} names ${PLANES.cp2}`), place)
})
