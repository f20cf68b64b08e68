import t from 'tap'
import { moveAddress } from '#agent/formats/network-edit.ts'
import { ifupdownFields, keyfileFields, netplanFields, networkdFields } from '#agent/formats/network-fields.ts'

const FROM = { address: '10.0.0.11', prefix: 24, gateway: '10.0.0.1' }
const TO = { address: '172.16.5.9', prefix: 22, gateway: '172.16.4.1' }

/** In a sample, `‹old›new›` is a word that changes. All else must stay, and the way back must give the same bytes. */
function moves(t, name, fieldsOf, sample) {
  for (const newline of ['\n', '\r\n']) {
    const [before, after] = ['$1', '$2'].map((side) => sample.replace(/‹(.*?)›(.*?)›/g, side).replaceAll('\n', newline))
    t.equal(moveAddress(before, fieldsOf(before), FROM, TO), after, name)
    t.equal(moveAddress(after, fieldsOf(after), TO, FROM), before, `${name}, back`)
  }
}

const [ADDRESS, BARE, GATEWAY] = ['‹10.0.0.11/24›172.16.5.9/22›', '‹10.0.0.11›172.16.5.9›', '‹10.0.0.1›172.16.4.1›']

t.test('netplan', async (t) => {
  const of = (id) => (text) => netplanFields(text).get(id)
  moves(
    t,
    'as cloud-init writes it',
    of('eth0'),
    `# This file is generated from information provided by the datasource.
network:
    ethernets:
        eth0:
            addresses:
            - ${ADDRESS}
            - 10.0.0.111/24
            - fd00::11/64
            gateway4: ${GATEWAY}
            nameservers:
                addresses:
                - 10.0.0.1
    version: 2
`,
  )
  moves(
    t,
    'a VLAN beside another interface with the same gateway',
    of('bond0.7'),
    `\uFEFFnetwork:
  ethernets:
    eno2: { addresses: [10.0.0.110/24], routes: [{ to: 10.9.0.0/16, via: 10.0.0.1 }] }
  vlans:
    "bond0.7":
      addresses:
        - "${ADDRESS}": { label: main } # was 10.0.0.11/24
      routes: [{ to: 0.0.0.0/0, via: '${GATEWAY}', from: ${BARE} }]
      routing-policy:
        - { from: ‹10.0.0.11/32›172.16.5.9/32›, table: 5 }
`,
  )
  t.match(netplanFields('network: {ethernets: {eth0: {dhcp4: yes}}}').get('eth0'), [{ role: 'dhcp' }])
})

t.test('systemd-networkd', async (t) => {
  moves(
    t,
    'the short form',
    networkdFields,
    `[Match]\nName=eth0\n\n[Network]\n#Address=10.0.0.11/24\nAddress = ${ADDRESS}\nGateway=${GATEWAY}\nDNS=10.0.0.1`,
  )
  moves(
    t,
    'sections',
    networkdFields,
    `[Address]\nAddress=10.0.0.12/24\nBroadcast=10.0.0.255\n[Address]\nAddress=${ADDRESS}\nBroadcast=‹10.0.0.255›172.16.7.255›
[Route]\nDestination=10.0.0.1/32\nGateway=${GATEWAY}\nPreferredSource=${BARE}\n`,
  )
  t.same(networkdFields('[Network]\nDHCP=ipv6\n'), [])
})

t.test('NetworkManager', async (t) => {
  moves(
    t,
    'as nmcli writes it',
    keyfileFields,
    `[connection]\nid=10.0.0.11\n\n[ipv4]\naddress1=${ADDRESS},${GATEWAY}\naddress2=10.0.0.100/32\ndns=10.0.0.1;\nmethod=manual
route1=10.0.0.1/32,${GATEWAY},50\nroute1_options=src=${BARE}\n\n[ipv6]\nmethod=auto\n`,
  )
  moves(
    t,
    'with a gateway of its own',
    keyfileFields,
    `[ipv4]\naddress1=${ADDRESS}\ngateway=${GATEWAY}\nmethod=manual\n`,
  )
})

t.test('ifupdown', async (t) => {
  const of = (name) => (text) => ifupdownFields(text, name)
  moves(
    t,
    "as Debian's installer wrote it",
    of('eth0'),
    `allow-hotplug eth0\niface eth0 inet static\n\taddress ${BARE}\n\tnetmask ‹255.255.255.0›255.255.252.0›
\tnetwork ‹10.0.0.0›172.16.4.0›\n\tbroadcast ‹10.0.0.255›172.16.7.255›\n\tgateway ${GATEWAY}
\t# gateway 10.0.0.1\n\tdns-nameservers 10.0.0.1\n\tup ip route add 10.9.0.0/16 \\\n via ${GATEWAY} src ${BARE}\n\tup ping -c1 10.0.0.1
iface eth0 inet static\n address 10.0.0.12\n netmask 24\niface eth0.7 inet static\n gateway 10.0.0.1\n`,
  )
  moves(
    t,
    'an alias',
    of('br0'),
    `iface br0 inet manual\niface br0:1 inet static\n address ${BARE}\n netmask ‹24›22›\n`,
  )
  const classful = 'iface eth0 inet static\n address 10.0.0.11\n'
  t.match(moveAddress(classful, of('eth0')(classful), FROM, TO), '172.16.5.9/22')
  t.match(of('eth0')('iface eth0 inet dhcp\niface eth0 inet6 auto\n'), [{ role: 'dhcp' }])
})
