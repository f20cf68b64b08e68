// Moves the address of a bond, a VLAN and a bridge with each network manager. The lab's own kernel may have none of these.
import { fileURLToPath } from 'node:url'
import t from 'tap'
import { down, inventory, manage, on, startNodemend, unplug, until, vm } from '../lab/lab.ts'
import { reboot } from './moving.ts'
import { networkOf, outcomeOf, rollBack, SUCCESS } from './setting-addresses.ts'

const { MANAGERS = 'netplan,NetworkManager,networkd,ifupdown' } = process.env
const PLAYBOOK = fileURLToPath(new URL('fixtures/move-address.yml', import.meta.url))
const startMove = (...flags) => startNodemend(['run', PLAYBOOK, '-i', inventory, '--json', ...flags])
const settlesAt = async (t, expected: string, what: string) => {
  await until(async () => (await networkOf('vm1')) === expected, 60).catch(() => undefined)
  t.equal(await networkOf('vm1'), expected, what)
}

await down()
await vm('vm1')

for (const manager of MANAGERS.split(',')) {
  for (const [link, name] of Object.entries({ bond: 'bond0', vlan: 'eth0.7', bridge: 'br0' })) {
    await t.test(`${manager}, ${link}`, async (t) => {
      await manage('vm1', manager, link)
      const linkState = () => on('vm1', `cat /sys/class/net/${name}/{ifindex,carrier_down_count}`)
      const [before, state] = [await networkOf('vm1'), await linkState()]
      const moved = before.replaceAll('10.213.0.', '10.213.1.')
      t.match(await outcomeOf(startMove()), { ...SUCCESS, changes: [`vm1: add 10.213.1.251/24 to ${name}`, /drop/] })
      t.equal(await networkOf('vm1'), moved)
      t.equal(await linkState(), state, 'the link has stayed up')
      await reboot('vm1')
      await settlesAt(t, moved, 'the address holds after a reboot')
      t.match(await rollBack(), SUCCESS)
      t.equal(await networkOf('vm1'), before)
    })
  }

  await t.test(`${manager} goes back when the power is cut during a trial`, async (t) => {
    const before = await networkOf('vm1')
    const input =
      'case $SSH_CONNECTION in 10.*) ip addr | grep -q 10.213.0.251/ || { touch /run/hung; sleep 600; } ;; esac\n'
    await on('vm1', 'cat > /etc/ssh/sshrc; sync', { input })
    const run = startMove()
    await until(() => on('vm1', 'ls /run/hung'))
    await unplug('vm1')
    run.child.kill('SIGKILL')
    await run.ended
    await vm('vm1')
    await on('vm1', 'rm /etc/ssh/sshrc')
    const lines = (await networkOf('vm1')).split('\n')
    t.same(
      before.split('\n').filter((line) => !lines.includes(line)),
      [],
      'it has its old address and files',
    )
    t.match(await rollBack(), SUCCESS)
    t.equal(await networkOf('vm1'), before)
  })
}

await t.test('over a management network, the login is made there', async (t) => {
  const before = await networkOf('vm1')
  await on('vm1', 'iptables -I INPUT ! -i lo -p tcp --dport 22 -j DROP')
  const sideDoor = `ansible_host=fe80::5054:ff:fe00:1%mvm1 ansible_ssh_extra_args='-o HostKeyAlias=10.213.0.251'`
  t.match(await outcomeOf(startMove('-e', sideDoor)), SUCCESS)
  t.equal(await networkOf('vm1'), before.replaceAll('10.213.0.', '10.213.1.'))
})
