// change-node-ip with set_address: what it refuses, and how a host gets back when something goes wrong.
import { execFileSync } from 'node:child_process'
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { ensureLab, inLab, kubectl, manage, nodemend, on, spoilLab, until } from '../lab/lab.ts'
import { LAB_STATE } from '../lab/machine.ts'
import { doctor } from './doctoring.ts'
import * as moving from './moving.ts'
import {
  move,
  moveCommand,
  moveInventory,
  movesOf,
  networkOf,
  rollBack,
  SECOND_GATEWAY,
  startMove,
  SUCCESS,
} from './setting-addresses.ts'
import { faultyRuntime, strikeUntilDone } from './striking.ts'

const OLD = await ensureLab('single')
spoilLab()
const HOSTS = Object.keys(OLD)
const { toSecondSubnet, networks } = movesOf(OLD)

async function refused(t, variables: string, message: RegExp) {
  t.match(await move({ w1: variables }), { status: 1, failure: message, changes: { length: 0 } }, String(message))
}

await t.test('a host without a network manager is refused', (t) =>
  refused(t, toSecondSubnet('w1'), /No file of netplan, NetworkManager, systemd-networkd or ifupdown gives eth0/),
)

await t.test('a control plane does not move without the nodes that use it', async (t) => {
  const alone = (...flags) => move({ cp1: toSecondSubnet('cp1') }, '--limit', 'cp1', '--check', ...flags)
  t.match(await alone('-e', 'left_out_nodes=w2'), { status: 1, failure: /not in the run: w1\./ })
  t.match(await alone('-e', 'left_out_nodes=w1,w2'), { failure: /No file of netplan/ }, 'unless they are named')
})

await manage('w1', 'networkd')
const before = await networks()

await t.test('what cannot work is refused before any change', async (t) => {
  await refused(t, 'node_ip=10.213.1.21', /gateway 10.213.0.1 is outside 10.213.1.0\/24 Set node_gateway/)
  await refused(t, `${toSecondSubnet('w1')} node_prefix=28`, /gateway 10.213.1.1 is outside 10.213.1.16\/28/)
  await refused(t, 'node_ip=fd00::21', /only IPv4/)
  await on('w2', 'ip addr add 10.213.0.99/32 dev eth0; ip addr add 10.213.1.99/32 dev eth0')
  await on(
    'w2',
    'iptables -I INPUT -m iprange --dst-range 10.213.0.99-10.213.0.99 -j DROP; iptables -I INPUT -d 10.213.1.99 -j DROP',
  )
  await refused(t, 'node_ip=10.213.0.99', /10.213.0.99 is in use by the machine \w\w:/)
  await refused(t, `node_ip=10.213.1.99 node_gateway=${SECOND_GATEWAY}`, /10.213.1.99 is in use by the machine \w\w:/)
  await on(
    'w2',
    'ip addr del 10.213.0.99/32 dev eth0; ip addr del 10.213.1.99/32 dev eth0; iptables -D INPUT 1; iptables -D INPUT 1',
  )
  t.same(await networks(), before)
})

await t.test('an address from DHCP is refused', async (t) => {
  const file = '/etc/systemd/network/10-eth0.network'
  const lease = `interface eth0\nstart ${OLD.w1}\nend ${OLD.w1}\nopt subnet 255.255.255.0\nopt router 10.213.0.1\nlease_file /tmp/leases\n`
  await on(
    'w2',
    'cat > /tmp/udhcpd.conf; touch /tmp/leases; systemd-run -q --unit dhcp busybox udhcpd -f /tmp/udhcpd.conf',
    { input: lease },
  )
  await on('w1', `cp ${file} /root/static; printf '[Match]\\nName=eth0\\n[Network]\\nDHCP=ipv4\\n' > ${file}`)
  await moving.reboot('w1')
  await refused(t, toSecondSubnet('w1'), /10.213.0.21 comes from DHCP \(it is a lease on eth0\).*reservation/)
  await on('w1', `cp /root/static ${file}`)
  await moving.reboot('w1')
  await on('w2', 'systemctl stop dhcp')
})

await t.test('with a wrong gateway or prefix, the host goes back', async (t) => {
  const wrong = async (variables: string, message: RegExp) => {
    t.match(await move({ w1: `node_ip=10.213.1.21 ${variables}` }, '-e', 'confirm_timeout=10'), {
      status: 1,
      failure: message,
    })
    t.same(await networks(), before, variables)
  }
  await wrong('node_gateway=10.213.1.254', /gateway 10.213.1.254 does not answer on eth0/)
  await on('w2', 'ip addr add 10.213.1.2/32 dev eth0; iptables -I FORWARD -s 10.213.1.21 -j DROP')
  const [w2] = before.splice(2, 1, await networkOf('w2'))
  await wrong('node_gateway=10.213.1.2', /No new login at 10.213.1.21 came within 10 s.*has gone back to 10.213.0.21/)
  await on('w2', 'ip addr del 10.213.1.2/32 dev eth0; iptables -D FORWARD 1')
  before[2] = w2
  // In a /16, a controller beyond the router seems to be on the link. That cuts the old address off too.
  execFileSync(inLab[0], [...inLab.slice(1), 'ip', 'addr', 'add', '10.213.2.1/32', 'dev', 'lo'])
  const beyond = `ansible_ssh_extra_args='-b 10.213.2.1'`
  await wrong(
    `node_gateway=${SECOND_GATEWAY} node_prefix=16 ${beyond}`,
    /has gone back to 10.213.0.21\. Check node_prefix/,
  )
})

await t.test('a prefix that fails only without the old address', async (t) => {
  const run = await move({ w1: `${toSecondSubnet('w1')} node_prefix=16` }, '--limit', 'w1', '-e', 'confirm_timeout=10')
  t.match(run, { status: 1, failure: /has gone back to 10.213.0.21, and keeps 10.213.1.21 beside it/ })
  t.ok((await doctor()).find('left-behind', /change of address has stopped halfway/))
  t.match(await rollBack(), SUCCESS)
  t.same(await networks(), before)
})

// sshd runs /etc/ssh/sshrc at each login, so a login can be made to hang at the moment that a test is after.
const hangingLogins = (condition: string) =>
  on('w1', 'cat > /etc/ssh/sshrc', {
    input: `if [ ! -e /root/hung ] && ${condition}; then touch /root/hung; sleep 600; fi\n`,
  })
const HAS_NEW = 'ip addr | grep -q 10.213.1.21/'
const LACKS_OLD = '! ip addr | grep -q 10.213.0.21/'

for (const [moment, condition, remains] of [
  ['the new address is added', HAS_NEW, []],
  ['the old address is dropped', LACKS_OLD, ['eth0 10.213.1.21/24']],
]) {
  for (const reboots of [false, true]) {
    await t.test(`the controller is killed ${reboots ? 'and the host reboots ' : ''}once ${moment}`, async (t) => {
      await hangingLogins(condition)
      const run = startMove(
        { w1: toSecondSubnet('w1') },
        '--limit',
        'w1',
        '-e',
        `confirm_timeout=${reboots ? 600 : 15}`,
      )
      await until(() => existsSync(join(LAB_STATE, 'run/hosts/w1/upper/root/hung')))
      run.child.kill('SIGKILL')
      await run.ended
      if (reboots) await moving.reboot('w1')
      await until(() => on('w1', 'test ! -e /etc/nodemend-address/trial && echo over'), 30)
      await on('w1', 'rm /etc/ssh/sshrc /root/hung')
      const lines = (await networkOf('w1')).split('\n')
      t.same(
        before[1].split('\n').filter((line) => !lines.includes(line)),
        [],
        'the host has its old address and file',
      )
      t.same(
        lines.filter((line) => /^eth0 10.213.1|^(?:Address|Gateway)=10.213.1/.test(line)),
        remains,
      )
      await nodemend(['abort', 'last'])
      t.match(await rollBack(), SUCCESS)
      t.same(await networks(), before, 'and after a rollback nothing else')
    })
  }
}

await t.test('a rollback works after the inventory was changed as the run said', async (t) => {
  const run = await move({ w1: toSecondSubnet('w1') }, '--limit', 'w1')
  t.match(run, SUCCESS)
  const [line] = /w1 ansible_host=10.213.1.21 .*/.exec(run.said)
  writeFileSync(moveInventory, readFileSync(moveInventory, 'utf8').replace(/^w1 .*/m, line))
  t.match(await rollBack(), SUCCESS)
  t.same(await networks(), before)
  t.match(await rollBack(), { ...SUCCESS, changes: { length: 0 } }, 'and a second one changes nothing')
})

await t.test('killed at seeded points, a move converges', async (t) => {
  await manage('w2', 'NetworkManager')
  await manage('cp1', 'ifupdown')
  await until(() => kubectl('wait', '--for=condition=Ready', 'nodes', '--all'))
  const [uids, old] = [await moving.plantWitnesses(), await networks()]
  const variables = Object.fromEntries(HOSTS.map((host) => [host, toSecondSubnet(host)]))
  await strikeUntilDone(t, moveCommand(variables, ...(await faultyRuntime(HOSTS))), { hosts: HOSTS, strikes: 6 })
  await moving.assertAtHome(t, uids, ['cp1'], ['w1', 'w2'])
  t.same(
    await networks(),
    old.map((network) => network.replaceAll('10.213.0.', '10.213.1.')),
  )
})
