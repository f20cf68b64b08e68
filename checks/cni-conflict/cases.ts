import { bridged } from '../../test/support/sample-facts.ts'

const CONTAINERD = bridged('10-containerd-net.conflist', 'containerd-net', '10.88.0.0/16')

export const cases = {
  'hosts with one fault share a command': [
    ({ cp1, w1 }) => [cp1, w1].forEach(({ cni }) => cni.files.unshift(CONTAINERD)),
    'error cni-conflict cp1 run fix-cni-conflict --limit cp1,w1',
    'error cni-conflict w1 run fix-cni-conflict --limit cp1,w1',
  ],
  "without the API, containerd's default is not taken for the cluster's": [
    ({ w1, cp1, cp2, cp3 }) => (
      w1.cni.files.unshift(CONTAINERD),
      [cp1, cp2, cp3].forEach((each) => delete each.cluster)
    ),
    'warning cni-conflict w1',
  ],
  'a file that loses, and a bridge of Docker': [
    ({ w1 }) => (
      w1.cni.files.push({ ...CONTAINERD, name: '99.conf' }),
      w1.cni.bridges.push({ name: 'docker0', address: '172.17.0.1/16' })
    ),
  ],
  'a bridge from an earlier range': [
    ({ w1 }) => w1.cni.bridges.push({ name: 'cni0', address: '10.244.9.1/24' }),
    'error cni-conflict w1 run fix-cni-conflict --limit w1',
  ],
}
