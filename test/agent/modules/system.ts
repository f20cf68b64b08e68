import './settings.ts'
import { once } from 'node:events'
import { createServer } from 'node:net'
import { resolve } from 'node:path'
import t from 'tap'
import { parseArgs } from '#protocol/spec.ts'
import { planners, SPECS } from '../../support/modules.ts'

/** A host made of file texts, and of answers to the queries whose command line holds a key. */
function hostWith({ files = {}, answers = {}, live = true }) {
  const below = (path) => Object.keys(files).filter((name) => name.startsWith(`${path}/`.replace('//', '/')))
  const stat = (path) =>
    path in files ? { type: 'file', mode: 0o644 } : below(path).length > 0 ? { type: 'directory' } : undefined
  const asked = []
  return {
    live,
    asked,
    user: { name: 'ops', home: '/home/ops' },
    environment: { NAME: 'cp1' },
    files: {
      stat,
      lstat: stat,
      readText: (path) => files[path],
      absolute: (path) => resolve('/home/ops', path),
      list: (path) => [...new Set(below(path).map((name) => name.slice(path.length + 1).split('/')[0]))],
    },
    async query(argv) {
      asked.push(argv.join(' '))
      const answer = Object.entries(answers).find(([key]) => argv.join(' ').includes(key))?.[1] ?? { rc: 127 }
      return { rc: 0, stdout: '', stderr: '', ...(typeof answer === 'string' ? { stdout: answer } : answer) }
    },
  }
}

async function plan(module, args, host) {
  const spec = SPECS.get(module)
  return planners[spec?.name ?? module](spec ? parseArgs(spec, args) : args, host)
}

function summarize(change) {
  const line = ({ argv }) => argv.join(' ').replace(/ -o \S+| -[yq]\b/g, '')
  if (change.kind === 'unit') return `${change.action} ${change.name ?? ''}`.trim()
  if (change.kind !== 'command') return `${change.kind} ${change.path} ${change.content ?? ''}`
  return line(change) + (change.undo?.argv ? ` / ${line(change.undo)}` : '')
}

const unit = (LoadState, ActiveState, UnitFileState, files = {}) => ({
  files,
  answers: { show: `LoadState=${LoadState}\nActiveState=${ActiveState}\nUnitFileState=${UnitFileState}\n` },
})
const kernel = (conf) => ({
  files: {
    '/etc/sysctl.conf': conf,
    '/proc/sys/net/ipv4/ip_forward': '0\n',
    '/proc/sys/net/ipv4/conf/eth0.100/rp_filter': '1\n',
    '/proc/sys/net/ipv4/tcp_rmem': '4096\t131072\t6291456\n',
    '/proc/sys/kernel/osrelease': '6.1.0\n',
    '/proc/modules': 'br_netfilter 32768 0 - Live 0x0\nbridge 311296 1 br_netfilter, Live 0x0\n',
    '/lib/modules/6.1.0/modules.builtin': 'kernel/fs/overlayfs/overlay.ko\n',
  },
})
const boot = '11111111-1111-1111-1111-111111111111'
const booted = { files: { '/proc/sys/kernel/random/boot_id': `${boot}\n` } }

// prettier-ignore
const CASES = [
  ['command', { cmd: 'echo "$NAME a" ~/x $UNSET $constructor' }, {}, ['echo cp1 a /home/ops/x $UNSET $constructor']],
  ['command', { cmd: 'init', creates: '/etc/*/a?.conf' }, { files: { '/etc/k/ab.conf': '' } }, []],
  ['command', { cmd: 'init', creates: '/etc/*' }, { files: { '/etc/.hidden': '' } }, ['init']],
  ['command', { cmd: 'a', argv: ['b'] }, {}, /either/],
  ['shell', { cmd: 'rm x', chdir: '/srv', removes: 'x' }, { files: { '/srv/x': '' } }, ['/bin/sh -c rm x']],
  ['systemd', { name: 'a', state: 'started', enabled: true }, unit('loaded', 'active', 'enabled'), []],
  ['systemd', { name: 'a', state: 'restarted', enabled: true, masked: false }, unit('masked', 'inactive', 'masked'), ['unmask a', 'enable a', 'start a']],
  ['systemd', { name: 'a', state: 'reloaded', enabled: false, daemon_reload: true }, unit('loaded', 'active', 'static'), ['daemon-reload', 'reload a']],
  ['systemd', { name: 'a', state: 'stopped' }, unit('loaded', 'activating', 'enabled'), ['stop a']],
  ['systemd', { name: 'a', state: 'stopped' }, unit('not-found', 'inactive', ''), /Could not find the requested service a/],
  ['systemd', { name: 'a@1', state: 'started' }, unit('not-found', 'inactive', '', { '/etc/systemd/system/a@.service': '' }), ['start a@1']],
  ['systemd', { name: 'kube*', state: 'stopped' }, {}, /not the name of one unit/],
  ['systemd', { state: 'stopped' }, {}, /which unit/],
  ['sysctl', { name: 'net.ipv4.tcp_rmem', value: '4096 131072 6291456' }, kernel('net.ipv4.tcp_rmem = 4096 131072 6291456\n'), []],
  ['sysctl', { name: 'net.ipv4.ip_forward', value: true }, kernel('net.ipv4.ip_forward = 1\n'), ['sysctl -p /etc/sysctl.conf / sysctl -w net.ipv4.ip_forward=0']],
  ['sysctl', { name: 'net.ipv4.ip_forward', value: 1, reload: false }, kernel('net.ipv4.ip_forward=1\n a = b\nnet.ipv4.ip_forward=0'), ['write /etc/sysctl.conf net.ipv4.ip_forward=1\n a = b\n']],
  ['sysctl', { name: 'net.ipv4.conf.eth0/100.rp_filter', value: 0, reload: false, sysctl_set: true }, kernel('net.ipv4.conf.eth0/100.rp_filter=0\n'), ['sysctl -w net.ipv4.conf.eth0/100.rp_filter=0 / sysctl -w net.ipv4.conf.eth0/100.rp_filter=1']],
  ['sysctl', { name: 'no.such', value: 1 }, kernel('no.such=1\n'), ['sysctl -p /etc/sysctl.conf']],
  ['sysctl', { name: 'no.such', value: 1, ignoreerrors: true }, kernel('no.such=1\n'), []],
  ['sysctl', { name: 'a.b', value: '1\nc.d=2' }, kernel(''), /one line/],
  ['modprobe', { name: 'br-netfilter' }, kernel(''), []],
  ['modprobe', { name: 'overlay' }, kernel(''), []],
  ['modprobe', { name: 'br', params: 'a=1 b=2' }, kernel(''), ['modprobe br a=1 b=2 / modprobe -r br']],
  ['modprobe', { name: 'bridge', state: 'absent' }, kernel(''), ['modprobe -r bridge']],
  ['modprobe', { name: 'x', params: 'b=2 a=1', persistent: 'present' }, { live: false, files: { '/etc/modules-load.d/k.conf': 'x\n', '/etc/modprobe.d/k.conf': 'options x a=1 b=2\n' } }, []],
  ['modprobe', { name: '../x' }, kernel(''), /not the name/],
  ['end_boot', { from: boot, msg: 'now' }, booted, ['systemctl reboot --message=now']],
  ['end_boot', { from: boot.replaceAll('1', '2'), msg: 'now' }, booted, []],
  ['note_boot', {}, {}, /no boot id/],
  ['setup', { gather_subset: 'hardwear' }, {}, /no subset/],
]

for (const [module, args, state, expected] of CASES) {
  const planned = plan(module, args, hostWith(state)).then(({ changes = [] }) => changes.map(summarize))
  const name = `${module} ${JSON.stringify(args)}`
  if (expected instanceof RegExp) await t.rejects(planned, expected, name)
  else t.strictSame(await planned, expected, name)
}

t.test('only a command with creates or removes can be previewed and repeated', async (t) => {
  t.match((await plan('shell', { cmd: 'x' }, hostWith({}))).changes, [{ opaque: true, repeatable: false }])
  const guarded = await plan('shell', { cmd: 'x', creates: '/x' }, hostWith({}))
  t.match(guarded.changes, [{ opaque: false, repeatable: true }])
})

t.test('a directory tells the facts that files hold, and no command runs', async (t) => {
  const files = {
    '/etc/os-release': 'NAME="Rocky Linux"\nVERSION="9.4 (Blue Onyx)"\nID="rocky"\nVERSION_ID="9.4"\n',
    '/etc/hostname': 'cp1\n',
    '/etc/hosts': '10.0.0.1 cp1.example.org cp1 # ours\n',
    '/etc/ansible/facts.d/site.fact': '[rack]\nRow = 4\n',
    '/usr/bin/dnf': '',
  }
  const host = hostWith({ files, live: false })
  const { ansible_facts } = (await plan('setup', {}, host)).result
  t.hasStrict(ansible_facts, {
    ansible_distribution: 'Rocky',
    ansible_distribution_major_version: '9',
    ansible_distribution_release: 'Blue Onyx',
    ansible_os_family: 'RedHat',
    ansible_fqdn: 'cp1.example.org',
    ansible_pkg_mgr: 'dnf',
    ansible_local: { site: { rack: { row: '4' } } },
  })
  t.notOk('ansible_kernel' in ansible_facts)
  t.strictSame(host.asked, [])
})

t.test('wait_for reads what a port sends, and sees it close', async (t) => {
  const server = createServer((socket) => socket.on('error', () => {}).write('SSH-2.0-Mock\r\n')).listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = server.address()
  const greeted = await plan('wait_for', { port, search_regex: 'SSH-(?P<version>[\\d.]+)' }, hostWith({}))
  t.equal(await greeted.waits[0].until(), true)
  t.match(await greeted.result(), { match_groups: ['2.0'], match_groupdict: { version: '2.0' } })
  const stopped = await plan('wait_for', { port, state: 'stopped' }, hostWith({}))
  t.not(await stopped.waits[0].until(), true)
  server.close()
  t.equal(await stopped.waits[0].until(), true)
})
