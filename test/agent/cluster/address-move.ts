// Which network manager has an address, and what is refused. The answers of `ip` and `nmcli` are those of the lab's hosts.
import t from 'tap'
import { tryAddress } from '#agent/cluster-changes/address.ts'
import { addressMove } from '#modules/kubeadm/addresses/address-move/plan.ts'
import { setAddress } from '#modules/kubeadm/addresses/set-address/action.ts'
import { keepCloudInitOut, tryWithoutOldAddress } from '#modules/kubeadm/addresses/set-address/plan.ts'
import { hostWith } from './fake-cluster.ts'

const HELD = String.raw`2: eth0    inet 10.0.0.11/24 brd 10.0.0.255 scope global eth0\       valid_lft forever preferred_lft forever`
const ROUTES = 'default via 10.0.0.1 onlink \n10.0.0.0/24 proto kernel scope link src 10.0.0.11 \n'
const STANZA = 'iface eth0 inet static\n address 10.0.0.11/24\n gateway 10.0.0.1\n'
const ifupdown = (text = STANZA) => ({ '/sbin/ifup': '', '/etc/network/interfaces': text })
const networkd = (path) => ({
  '/sys/class/net/eth0/ifindex': '2\n',
  '/run/systemd/netif/links/2': `NETWORK_FILE=${path}\n`,
})
const NETWORK = '[Network]\nAddress=10.0.0.11/24\nGateway=10.0.0.1\n'
const KEYFILE = '/etc/NetworkManager/system-connections/Wired connection 1.nmconnection'
const ARGS = { from: ['10.0.0.11'], to: ['10.1.0.11'], gateway: '10.1.0.1' }

async function liveHost(t, files, { nmcli = '', held = HELD, routes = ROUTES } = {}) {
  const query = async (argv) => ({ rc: 0, stdout: argv[0] === 'nmcli' ? nmcli : argv.includes('addr') ? held : routes })
  const network = () => ({ addresses: () => [{ address: '10.0.0.11' }], canConnect: async () => false })
  return { ...(await hostWith(t, files)), live: true, query, network }
}

async function dropOn(host) {
  const { move } = (await addressMove(ARGS, host)).result
  return (await tryWithoutOldAddress({ move, seconds: 120, preview: true }, host)).changes[0]
}

t.test('the manager that has the address, and its files', async (t) => {
  const netplan = (id) => `network: {ethernets: {${id}: {addresses: [10.0.0.11/24]}}}`
  const gateway = 'network: {ethernets: {id0: {gateway4: 10.0.0.1}, eth1: {gateway4: 10.0.0.1}}}'
  const spread = {
    '/etc/netplan/a.yaml': netplan('id0'),
    '/etc/netplan/b.yaml': gateway,
    '/etc/netplan/a.yaml.bak': netplan('id0'),
    '/lib/netplan/a.yaml': netplan('id0'),
  }
  const ofNetplan = 'netplan gets 10.1.0.11 in /etc/netplan/a.yaml, /etc/netplan/b.yaml'
  const dropIn = '/etc/systemd/network/80-wired.network.d/static.conf'
  for (const [why, files, answers] of [
    [ofNetplan, { ...spread, ...networkd('/run/systemd/network/10-netplan-id0.network') }],
    [
      ofNetplan,
      spread,
      { nmcli: 'lo:/run/lo\neth0:/run/NetworkManager/system-connections/netplan-id0.nmconnection\n' },
    ],
    [
      `systemd-networkd gets 10.1.0.11 in ${dropIn}`,
      { ...networkd('/usr/lib/systemd/network/80-wired.network'), [dropIn]: NETWORK },
    ],
    [
      `NetworkManager gets 10.1.0.11 in ${KEYFILE}`,
      { [KEYFILE]: '[ipv4]\naddress1=10.0.0.11/24,10.0.0.1\n', '/etc/network/interfaces': STANZA },
      { nmcli: `eth0:${KEYFILE}\n` },
    ],
    [
      'ifupdown gets 10.1.0.11 in /etc/network/interfaces.d/50-cloud-init',
      {
        ...ifupdown('source-directory interfaces.d\n'),
        '/etc/network/interfaces.d/50-cloud-init': STANZA,
        '/etc/network/interfaces.d/old.bak': STANZA,
      },
      { nmcli: 'eth0:/run/NetworkManager/system-connections/eth0.nmconnection\n' },
    ],
  ])
    t.equal((await dropOn(await liveHost(t, files, answers))).why, why)
})

t.test('what is refused', async (t) => {
  const extra = { '/etc/nodemend-address/extra': 'ip addr replace 10.2.0.11/24 brd + dev eth0\n' }
  for (const [message, files, args, answers] of [
    [/comes from DHCP \(it is a lease on eth0\)/, ifupdown(), {}, { held: HELD.replace('global', 'global dynamic') }],
    [/comes from DHCP \(.etc.network.interfaces says so\)/, ifupdown('iface eth0 inet dhcp\n')],
    [/No file of netplan/, {}],
    [/Both systemd-networkd and ifupdown/, { ...ifupdown(), ...networkd('/etc/a.network'), '/etc/a.network': NETWORK }],
    [/from .run.a.network, which a program/, { ...networkd('/run/a.network'), '/run/a.network': NETWORK }],
    [/a format that nodemend does not edit/, {}, {}, { nmcli: 'eth0:/etc/sysconfig/network-scripts/ifcfg-eth0' }],
    [
      /a.yaml cannot be read: not well-formed YAML on line/,
      { ...networkd('/run/n/10-netplan-eth0.network'), '/etc/netplan/a.yaml': 'a: [\n' },
    ],
    [
      /route through 10.0.0.2, which is outside 10.1.0.0.24/,
      ifupdown(`${STANZA} up ip route add 10.9.0.0/16 via 10.0.0.2\n`),
    ],
    [/gateway 10.0.0.1 is in none of the files/, ifupdown(STANZA.replace(/ gateway.*/, ''))],
    [/no default route/, ifupdown(), {}, { routes: '' }],
    [/gateway 10.0.0.1 is outside 10.1.0.0.24/, ifupdown(), { gateway: undefined }],
    [/10.1.0.255 is not an address for a host/, ifupdown(), { to: ['10.1.0.255'] }],
    [/node_prefix is 33/, ifupdown(), { prefix: 33 }],
    [/node_gateway is `10.1.0.1; reboot`/, ifupdown(), { gateway: '10.1.0.1; reboot' }],
    [/not known which address/, ifupdown(), { from: [] }],
    [/still has 10.2.0.11 from a move that was not finished/, { ...ifupdown(), ...extra }],
  ])
    await t.rejects(addressMove({ ...ARGS, ...args }, await liveHost(t, files, answers)), { message })
})

t.test('a DNS server that stays behind is pointed out, and a diff shows no password', async (t) => {
  const host = await liveHost(t, ifupdown(`${STANZA} dns-nameservers 10.0.0.1 192.0.2.53\n wpa-psk hunter2\n`))
  t.match((await addressMove(ARGS, host)).warnings, { length: 1, 0: /keeps the DNS server 10.0.0.1/ })
  const { after } = tryAddress.diff(await dropOn(host), host)
  t.match(after, /gateway 10.1.0.1\n.*\n wpa-psk \(hidden\)\n$/)
})

t.test("the old address stays while the node's files name it", async (t) => {
  const host = await liveHost(t, { ...ifupdown(), '/etc/default/kubelet': 'KUBELET_EXTRA_ARGS=--node-ip=10.0.0.11' })
  const { move } = (await addressMove(ARGS, host)).result
  await t.rejects(tryWithoutOldAddress({ move }, host), /files still name 10.0.0.11/)
  t.match(await tryWithoutOldAddress({ move, back: true }, host), {
    changes: undefined,
    warnings: [/Roll back the run/],
  })
})

t.test('the controller dials only an address, whatever a host has answered', async (t) => {
  const move = { interface: 'eth0', from: { address: '10.0.0.11' }, to: { address: '$(reboot)' } }
  t.throws(() => setAddress({ move, state: 'added', confirm_timeout: 120 }, {}), /does not hold two IPv4 addresses/)
})

t.test('a cloud-init that leaves the network alone is left alone', async (t) => {
  const dropIn = '/etc/cloud/cloud.cfg.d/subiquity-disable-cloudinit-networking.cfg'
  for (const [files, count] of [
    [{}, undefined],
    [{ [dropIn]: 'network: {config: disabled}\n' }, undefined],
    [{ [dropIn]: 'network:\n  config: disabled\n' }, undefined],
    [{ [dropIn]: '# network: {config: disabled}\n' }, 1],
  ])
    t.equal(keepCloudInitOut({}, await hostWith(t, files)).changes?.length, count)
})
