import { set } from '../../test/support/sample-facts.ts'
import { stopUnit } from '../../test/support/sample-layout-facts.ts'

export const cases = {
  'swap explains kubelet, and the Node': [
    ({ w1, cp1 }) => (
      set(w1.system, { swap: ['/swap'], kubelet: 'failed' }),
      (cp1.cluster.nodes[3].notReady = 'silent')
    ),
    'error node-prereqs w1 run prepare-node --limit w1',
  ],
  'the runtime explains kubelet': [
    ({ w1 }) => set(w1.system, { runtime: { service: 'crio', health: 'refused' }, kubelet: 'failed' }),
    "error node-prereqs w1 exec w1 -b -m systemd -a 'name=crio state=restarted'",
  ],
  'no br_netfilter': [
    ({ w1 }) => delete w1.system.bridgeFiltering,
    'error node-prereqs w1 run prepare-node --limit w1',
  ],
  'which a routing CNI does not need': [({ w1 }) => (delete w1.system.bridgeFiltering, delete w1.cni.files[0].bridge)],
  'cgroup drivers': [
    ({ w1 }) => (w1.system.cgroupDrivers.runtime = 'cgroupfs'),
    'error node-prereqs w1 run fix-runtime --limit w1',
  ],
  'few inodes': [({ w1 }) => (w1.system.disks[0].freeInodes = 0.05), 'warning node-prereqs w1'],
  'one clock is off': [({ cp1 }) => (cp1.clockAhead = -60_000), 'warning node-prereqs cp1'],
  "the controller's clock is off": [(nodes) => Object.values(nodes).forEach((node) => (node.clockAhead = 60_000))],
}

export const layoutCases = {
  "the disk under a unit's data is full": [
    'apart',
    ({ e1 }) => (stopUnit(e1), e1.services[0].disks.push({ path: '/var/lib/etcd', freeSpace: 0, freeInodes: 1 })),
    'error e1: A disk is full',
  ],
  'a balancer that is down explains the silent VIP': [
    'balanced',
    ({ lb, w1 }) => ((lb.services[0].state = 'failed (failed)'), (w1.addresses.servers[0].answers = false)),
    "error lb: haproxy is down → exec lb -b -m systemd -a 'name=haproxy state=restarted'",
  ],
}
