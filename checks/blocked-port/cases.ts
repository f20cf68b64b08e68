import t from 'tap'
import { findingsAfter, takeDown } from '../../test/support/sample-facts.ts'
import { fail, iptables, recorded, wired } from '../../test/support/sample-network.ts'

const drop = (port, chain = 'INPUT') => `-A ${chain} -p tcp -m tcp --dport ${port} -j DROP`
const blockKubelet = (firewall, outcome?) =>
  wired(({ cp1, cp2, cp3, w1 }) => ((w1.firewall = firewall), fail([cp1, cp2, cp3], w1, 10250, outcome)))
const BANNED = '-A INPUT -m set --match-set banned src -j DROP'

export const cases = {
  'a healthy network': [wired(() => {})],
  "kubelet's port": [blockKubelet(iptables(drop(10250))), 'error blocked-port w1'],
  'a dial that succeeds outweighs the rules': [wired(({ w1 }) => (w1.firewall = iptables(drop(10250))))],
  'a kubelet that was not dialled is judged by the rules': [
    wired(({ cp1, w1 }) => ((w1.firewall = iptables(drop(10250))), (cp1.dials = []))),
    'error blocked-port w1',
  ],
  "workers need not reach each other's kubelets": [
    wired(
      ({ cp1, w1 }) => (
        (cp1.firewall = iptables('-A INPUT -s 192.0.2.21/32 -p tcp -m tcp --dport 10250 -j DROP')),
        fail([w1], cp1, 10250)
      ),
    ),
  ],
  'a process that does not listen is not blocked': [
    wired((hosts) => (blockKubelet(iptables(BANNED), 'refused')(hosts), (hosts.w1.ports.serves[0].listensAt = []))),
  ],
  "the sender's rule explains that its Node is cut off": [
    wired(({ cp1, w1 }) => {
      w1.firewall = iptables(drop(6443, 'OUTPUT'))
      fail([w1], cp1, 6443)
      w1.addresses.servers[0].answers = false
      cp1.cluster.nodes[3].notReady = 'Kubelet stopped posting node status.'
    }),
    'error blocked-port w1',
  ],
  'with the API down': [
    wired(({ cp1, cp2, cp3 }) => {
      for (const plane of [cp1, cp2, cp3]) takeDown(plane)
      for (const plane of [cp1, cp2, cp3]) plane.firewall = iptables(drop(2380))
      for (const plane of [cp1, cp2, cp3]) fail([cp1, cp2, cp3], plane, 2380)
    }),
    ...['cp1', 'cp2', 'cp3'].map((host) => `error blocked-port ${host}`),
  ],
  "a stacked member's port for clients is needed only now and then": [
    wired(({ cp1, cp2 }) => ((cp2.firewall = iptables(drop(2379))), fail([cp1], cp2, 2379))),
    'warning blocked-port cp2',
  ],
}

t.test('blocked-port names the rule, and the command for its kind of firewall', async (t) => {
  const told = (firewall) => {
    const [{ message, evidence, advice, fix }] = findingsAfter(blockKubelet(firewall)).findings
    t.notOk(fix)
    return [message, ...evidence, advice].join('\n')
  }
  const plain = told(iptables('-A INPUT -p tcp -m tcp --dport 10250 -m comment --comment "$(id) \\"x\\"" -j DROP'))
  t.match(plain, 'from cp1, cp2, cp3 to w1 at 192.0.2.21:10250: it gets no answer, although a process listens there')
  t.match(plain, '`iptables -I INPUT -s 192.0.2.11 -p tcp --dport 10250 -j ACCEPT`')
  t.match(plain, `iptables -D INPUT -p tcp -m tcp --dport 10250 -m comment --comment '$(id) "x"' -j DROP`)
  t.notMatch(told(iptables('-A INPUT -j REJECT --reject-with icmp-host-prohibited')), '-D INPUT')
  t.match(
    told(iptables('-A OUTPUT -p tcp -m tcp --sport 10250 -j DROP')),
    /blocks all but its first packet[^]*--ctstate ESTABLISHED/,
  )
  t.match(
    told(recorded('ufw')),
    /policy of INPUT is DROP[^]*`ufw prepend allow from 192.0.2.11 to any port 10250 proto tcp`/,
  )
  t.match(
    told(recorded('firewalld')),
    "firewall-cmd --zone=public '--add-rich-rule=rule family=ipv4 source address=192.0.2.11 port port=10250 protocol=tcp accept'",
  )
  t.match(told(recorded('nft')), '`nft insert rule inet guard input ip saddr 192.0.2.13 tcp dport 10250 accept`')
  t.match(
    told(iptables(BANNED)),
    /seems to block[^]*cannot judge this part of the rules: -m set --match-set banned src/,
  )
})
