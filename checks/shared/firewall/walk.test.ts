import t from 'tap'
import { iptables, recorded } from '../../../test/support/sample-network.ts'
import { findBlock } from './walk.ts'

const PACKET = { protocol: 'tcp', source: '192.0.2.11', destination: '192.0.2.21', sourcePort: 45678, port: 10250 }

/** The rule or policy that stops the packet, with a `?` and the reason if that is in doubt. */
function fate(tables, differences = {}) {
  const block = findBlock(tables, { ...PACKET, state: 'new', in: 'eth0', ...differences }, 'in')
  if (!block) return 'passes'
  return `${block.rule?.text ?? `policy of ${block.chain.name}`}${block.doubt ? ` ? ${block.doubt}` : ''}`
}

t.test("iptables' matches", async (t) => {
  const drops = (matches) => fate(iptables(`-A INPUT ${matches} -j DROP`)) === `${matches} -j DROP`
  const passes = (matches) => fate(iptables(`-A INPUT ${matches} -j DROP`)) === 'passes'
  const fitting = [
    '-s 192.0.2.0/24 -i eth+',
    '! -s 10.0.0.0/8 ! -i lo',
    '-p tcp -m multiport --dports 22,10000:11000',
    '-m iprange --src-range 192.0.2.5-192.0.2.11',
    '-p tcp -m tcp --tcp-flags FIN,SYN,RST,ACK SYN',
    '-p 6 -m comment --comment "not -j ACCEPT" -m state --state NEW',
  ]
  const others = [
    '-s 192.0.2.12/32',
    '-p udp -m set --match-set banned src',
    '-p tcp -m tcp ! --dport 10250',
    '-m conntrack --ctstate INVALID',
    '-m mark --mark 0x8000/0x8000',
    '-m addrtype --dst-type BROADCAST',
  ]
  t.same(fitting.filter(drops), fitting)
  t.same(others.filter(passes), others)
})

t.test('chains are walked in order, and a doubt is carried along', async (t) => {
  const after = (...lines) => fate(iptables(':INPUT DROP', ':own -', ...lines))
  t.equal(after('-A INPUT -j own', '-A own -j RETURN', '-A own -j ACCEPT'), 'policy of INPUT')
  t.equal(after('-A INPUT -j own', '-A own -j LOG', '-A INPUT -j ACCEPT'), 'passes')
  t.equal(after('-A INPUT -g own', '-A INPUT -j ACCEPT'), 'policy of INPUT', 'a goto does not come back')
  t.equal(after('-A INPUT -m time --weekdays Mon -j ACCEPT'), 'policy of INPUT ? -m time --weekdays Mon')
  t.equal(after('-A INPUT -m time --weekdays Mon -j DROP'), 'policy of INPUT', 'it is dropped either way')
  t.equal(
    after('-A INPUT -j own', '-A own -m cpu --cpu 1 -j RETURN', '-A own -j ACCEPT'),
    'policy of INPUT ? -m cpu --cpu 1',
  )
  t.equal(after('-A INPUT -j NFQUEUE --queue-num 1'), 'policy of INPUT ? -j NFQUEUE')
  t.match(after('-A INPUT -j MARK --set-xmark 0x1/0x1', '-A INPUT -m mark --mark 0x1 -j ACCEPT'), ' ? ')
  t.equal(fate(iptables('-A INPUT -i eth1 -j DROP'), { in: undefined }), '-i eth1 -j DROP ? -i eth1 -j DROP')
  t.equal(
    fate([...iptables('-A INPUT -j ACCEPT', '-A INPUT -j DROP'), ...recorded('ufw')]),
    'policy of INPUT',
    'each table has a say',
  )
})

t.test('ufw', async (t) => {
  const ufw = recorded('ufw')
  t.equal(fate(ufw), 'policy of INPUT')
  t.equal(fate(ufw, { port: 2380 }), 'passes')
  t.equal(fate(ufw, { state: 'established' }), 'passes')
  t.equal(fate(ufw, { source: '192.0.2.99' }), '-s 192.0.2.99/32 -j DROP')
  t.match(fate(ufw, { port: 6443 }), /^-j REJECT .* \? -m recent --update/)
})

t.test('firewalld', async (t) => {
  const firewalld = recorded('firewalld')
  t.equal(fate(firewalld), 'reject with icmpx admin-prohibited')
  t.equal(fate(firewalld, { port: 22 }), 'passes')
  t.equal(fate(firewalld, { source: '192.0.2.12' }), 'passes', 'a trusted source')
  t.equal(fate(firewalld, { source: '192.0.2.99', port: 22 }), 'ip saddr 192.0.2.99 drop')
})

t.test("nft's sets and maps", async (t) => {
  const nft = recorded('nft')
  for (const source of ['192.0.2.11', '192.0.2.70', '198.51.100.9']) t.equal(fate(nft, { source }), 'passes', source)
  t.equal(fate(nft, { in: 'eth1' }), 'policy of input')
  t.equal(fate(nft, { in: 'eth1', state: 'established' }), 'passes')
  t.equal(
    fate(nft, { source: '192.0.2.21', port: 6443 }),
    'policy of input ? ip saddr . tcp dport { 192.0.2.21 . 6443 }',
  )
  t.match(fate(nft, { protocol: 'udp', port: 8472, source: '10.0.0.1' }), /^udp dport 8472 ip saddr != .* drop$/)
  t.match(fate(nft, { port: 179 }), / \? add @flood/)
})

t.test("a firewall that can drop nothing but kube-proxy's packets is left out of the facts", async (t) => {
  t.same(iptables(':KUBE-FIREWALL -', '-A INPUT -j KUBE-FIREWALL', '-A KUBE-FIREWALL -d 127.0.0.0/8 -j DROP'), [])
})
