import { createSocket } from 'node:dgram'
import { once } from 'node:events'
import { createServer } from 'node:net'
import t from 'tap'
import { keepalivedInstance } from '#agent/formats/balancer-config.ts'
import { openNetwork } from '#agent/os/network.ts'
import { CONTROL_PLANE, hostWith } from '../../../test/agent/cluster/fake-cluster.ts'
import { listing } from '../../../test/support/sample-network.ts'
import { firewall } from '../firewall/collect.ts'
import { podLinks, ports } from './collect.ts'

const device = (name, attributes) =>
  Object.fromEntries(
    Object.entries({ type: 1, flags: '0x1003', mtu: 1500, ...attributes }).map(([file, value]) => [
      `/sys/class/net/${name}/${file}`,
      `${value}\n`,
    ]),
  )
const FILES = {
  ...CONTROL_PLANE,
  ...device('eth0', {}),
  ...device('cni0', { mtu: 1450, 'brif/veth1': '' }),
  ...device('veth1', { mtu: 1500 }),
  ...device('flannel.1', { mtu: 1450, lower_eth0: '' }),
  ...device('tunl0', { type: 768, flags: '0xc1' }),
  '/proc/net/route': [
    'eth0\t00000000\t010200C0\t0003\t0\t0\t0\t00000000\t0\t0\t0',
    'cni0\t0000F40A\t00000000\t0001\t0\t0\t0\t00FFFFFF\t0\t0\t0',
    'flannel.1\t0001F40A\t0001F40A\t0003\t0\t0\t0\t00FFFFFF\t0\t0\t0',
  ].join('\n'),
  '/proc/net/tcp':
    '   0: 0100007F:280A 00000000:0000 0A 00000000:00000000\n   1: 0B0200C0:192B 150200C0:B432 01 00000000:00000000\n',
  '/proc/net/tcp6': `   0: ${'0'.repeat(32)}:192B ${'0'.repeat(32)}:0000 0A 00000000:00000000\n`,
  '/usr/sbin/iptables': '',
}

/** `outputs` has what each command prints. Any other is not there. */
async function contextWith(t, outputs, more = {}) {
  const addresses = () => [
    { interface: 'cni0', address: '10.244.0.1', prefix: 24 },
    { interface: 'eth0', address: '192.0.2.11', prefix: 24 },
  ]
  const query = async (argv) => ({ rc: argv.join(' ') in outputs ? 0 : 127, stdout: outputs[argv.join(' ')] ?? '' })
  return { host: { ...(await hostWith(t, { ...FILES, ...more })), live: true, network: () => ({ addresses }), query } }
}

t.test("a host's ports and devices", async (t) => {
  const context = await contextWith(t, {
    'ip -details link show flannel.1': 'vxlan id 1 dev eth0 srcport 0 0 dstport 8472 nolearning',
  })
  const { interfaces, serves } = await ports.read(context)
  t.same(interfaces, [{ address: '192.0.2.11', prefix: 24, device: { name: 'eth0', mtu: 1500 } }])
  t.same(
    serves.find(({ kind }) => kind === 'api'),
    { kind: 'api', address: '192.0.2.11', port: 6443, listensAt: ['::'] },
  )
  t.same(await podLinks.read(context), {
    tunnels: [{ name: 'flannel.1', kind: 'VXLAN', port: 8472, mtu: 1450, over: 'eth0', isRouted: true }],
    route: { device: 'cni0', destination: '10.244.0.0' },
    largestMtu: { place: 'veth1', mtu: 1500 },
  })
})

t.test('each table is read with the program that has written it', async (t) => {
  const tablesOf = async (outputs, files?) =>
    (await firewall.read(await contextWith(t, outputs, files))).map(({ tool, name }) => `${tool} ${name}`)
  const nft = {
    'nft list chains': listing('firewalld'),
    'nft --handle list table inet firewalld': listing('firewalld'),
  }
  const legacy = [
    { 'iptables-save -t filter': listing('ufw'), ...nft },
    { '/proc/net/ip_tables_names': 'nat\nfilter\n' },
  ]
  t.same(await tablesOf(...legacy), ['iptables filter', 'nft firewalld'])
  t.same(await tablesOf({ 'iptables-nft-save -t filter': listing('ufw') }), ['iptables-nft filter'], 'without nft')
  t.same(await tablesOf({}), [])
})

t.test("keepalived's instance for an address", async (t) => {
  const instance = (id, address, more = '') =>
    `vrrp_instance VI_${id} {\n interface eth${id}\n virtual_router_id ${id} ! was 9\n${more}\n virtual_ipaddress {\n  ${address}/24\n }\n}\n`
  const config = instance(1, '192.0.2.99') + instance(2, '192.0.2.100', 'unicast_peer {\n 192.0.2.12\n # 192.0.2.13\n}')
  t.match(keepalivedInstance(config, '192.0.2.100'), { routerId: 2, device: 'eth2' })
  t.same(keepalivedInstance(config, '192.0.2.100').peers, ['192.0.2.12'])
})

t.test('a dial tells an open port from a closed one', async (t) => {
  const server = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = server.address()
  t.equal(await openNetwork().dial('127.0.0.1', port, 1), 'open')
  await once(server.close(), 'close')
  t.equal(await openNetwork().dial('127.0.0.1', port, 1), 'refused')
})

t.test('a query to DNS', async (t) => {
  const server = createSocket('udp4').bind(0, '127.0.0.1')
  t.teardown(() => server.close())
  await once(server, 'listening')
  const ask = (seconds) => openNetwork().askDns(`127.0.0.1:${server.address().port}`, 'kubernetes.default', seconds)
  t.equal(await ask(0.01), 'ETIMEOUT')
  // The question comes back as an answer with NXDOMAIN.
  server.on('message', (query, { port, address }) =>
    server.send(query.fill(Buffer.from([0x81, 0x83]), 2, 4), port, address),
  )
  t.equal(await ask(2), 'ENOTFOUND')
})
