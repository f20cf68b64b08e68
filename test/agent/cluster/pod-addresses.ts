import { utimesSync } from 'node:fs'
import t from 'tap'
import { readAddressPool } from '#agent/kubeadm/pod-addresses.ts'
import { podAddresses } from '#checks/pod-addresses/collect.ts'
import { NodemendError } from '#lib/errors.ts'
import { releasePodAddresses } from '#modules/kubeadm/pods/release-pod-addresses/plan.ts'
import { writeTree } from '../../support/tree.ts'
import { hostWith } from './fake-cluster.ts'

const FOLDER = '/var/lib/cni/networks/pods'
const network = (plugin) => ({ '/etc/cni/net.d/10-pods.conflist': JSON.stringify({ name: 'pods', plugins: [plugin] }) })
const bridge = (ipam) => network({ type: 'bridge', ipam })
const reserved = (sandboxes) =>
  Object.fromEntries(Object.entries(sandboxes).map(([n, id]) => [`${FOLDER}/10.244.1.${n}`, id && `${id}\r\neth0`]))

async function nodeWith(t, files, sandboxes = async () => [{ id: 'runs' }, { id: 'stopped' }]) {
  const host = await hostWith(t, { ...bridge({ subnet: '10.244.1.0/28' }), ...files })
  const age = (...numbers) => numbers.forEach((n) => utimesSync(`${host.root}${FOLDER}/10.244.1.${n}`, 1, 1))
  return { ...host, containers: () => ({ sandboxes }), age }
}

t.test("a pool's size comes from the network that pods get", async (t) => {
  const poolOf = async (files) => readAddressPool(await hostWith(t, { ...reserved({ 2: 'a', 200: 'b' }), ...files }))
  t.match(await poolOf(bridge({ ranges: [[{ subnet: '10.244.1.0/24' }], [{ subnet: 'fd00::/64' }]] })), {
    size: 253,
    taken: 2,
  })
  t.match(await poolOf(bridge({ subnet: '10.244.1.0/24', rangeStart: '10.244.1.100', rangeEnd: '10.244.1.209' })), {
    size: 110,
    taken: 1,
  })
  const flannel = { ...network({ type: 'flannel' }), '/run/flannel/subnet.env': 'FLANNEL_SUBNET=10.244.1.1/25\n' }
  const multus = { '/etc/cni/net.d/00-multus.conf': '{"name":"multus-cni-network","type":"multus-shim"}' }
  t.match(await poolOf({ ...flannel, ...multus }), { size: 125, taken: 1 })
  t.same((await poolOf(network({ type: 'calico', ipam: { subnet: 'usePodCidr' } }))).size, undefined)
  t.match(await poolOf(bridge({ dataDir: '/run/ipam' })), { folder: '/run/ipam/pods', taken: 0 })
})

t.test('only the addresses of sandboxes that are gone are released', async (t) => {
  const host = await nodeWith(t, {
    ...reserved({
      2: 'runs',
      3: 'stopped',
      4: 'gone',
      5: '',
      6: 'forgotten',
      7: 'plugging',
      8: 'plugged',
      9: 'crashed',
    }),
    [`${FOLDER}/last_reserved_ip.0`]: '10.244.1.9',
    '/var/lib/cni/networks/podman/10.88.0.2': 'podman',
    '/var/lib/cni/results/pods-plugged-eth0': '{}',
    '/var/lib/cni/results/pods-crashed-eth0': '{}',
    '/proc/7/environ': 'CNI_COMMAND=ADD\0CNI_CONTAINERID=plugging\0',
    '/proc/8/ns/net': { link: 'net:[4026532001]' },
    '/proc/8/net/fib_trie':
      '     |-- 10.244.1.4\n        /24 link UNICAST\n     |-- 10.244.1.6\n        /32 host LOCAL\n',
  })
  host.age(2, 3, 4, 5, 6, 9)
  t.same((await releasePodAddresses({}, host)).result.released, ['10.244.1.4', '10.244.1.5', '10.244.1.9'])
  t.same(await podAddresses.read({ host }), { folder: FOLDER, size: 13, taken: 8, leaked: 3 })
})

t.test('a new reservation must be unwanted at two looks', async (t) => {
  const host = await nodeWith(t, reserved({ 2: 'starting', 3: 'gone' }), async () => {
    writeTree(host.root, { '/var/lib/cni/results/pods-starting-eth0': '{}', ...reserved({ 4: 'later' }) })
    return []
  })
  t.same((await releasePodAddresses({}, host)).result.released, ['10.244.1.3'])
})

t.test('nothing is released without the word of the runtime', async (t) => {
  const host = await nodeWith(t, reserved({ 2: 'runs' }), () =>
    Promise.reject(new NodemendError('api-error', 'refused')),
  )
  await t.rejects(releasePodAddresses({}, host), { code: 'refused', message: /does not answer/ })
})
