import { once } from 'node:events'
import {
  appendFileSync,
  copyFileSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs'
import { createServer } from 'node:net'
import { join } from 'node:path'
import t from 'tap'
import { startNodemend } from '../../support/cli.ts'
import { writeSampleCluster } from '../../support/sample-cluster.ts'
import { scratch, writeTree } from '../../support/tree.ts'
import { startWebhook } from '../../support/webhook.ts'
import { project } from '../run/support.ts'

const MOTD = { name: 'Greet', copy: { dest: '/etc/motd', content: 'hello\n' } }
const verdictOf = ({ events }) => events.find(({ type }) => type === 'drift')
const issuesOf = (outcome) => verdictOf(outcome).issues.map(({ host, kind, title }) => `${host} ${kind} ${title}`)

/** As cron runs it: no PATH, and no variable but HOME. */
function fromCron(dir, line) {
  return startNodemend(line.split(' '), { cwd: dir, prefix: ['env', '-i', `HOME=${dir}`] })
}

t.test('a hand edit is told once, with its diff, and so is its end', async (t) => {
  const { dir, write, read, trees } = await project(t, { tasks: [MOTD], folders: { a: { 'etc/motd': 'hello\n' } } })
  const { url, posts } = await startWebhook(t)
  const check = (flag) =>
    fromCron(dir, `drift site.yml ${flag} --notify ${url} --metrics-file m.prom --report r.html --log-file log`).ended
  t.match(await check('--quiet'), { status: 0, stdout: /^$/, stderr: /^$/ })
  t.match(read('log'), '"task":"Greet"', 'the log is not quiet')

  write({ 'a/etc/motd': '<b>\x1b[2J http://u:canary@proxy:3128\n' })
  const edited = trees()
  const [first, second] = [await check('--only-news'), await check('--only-news')]
  t.match(first, { status: 2, stdout: /Greet .*\[new\][^]*-<b>\\x1b\[2J [^]*\+hello/ })
  t.match(second, { status: 2, stdout: /^$/ })
  t.same(trees(), edited)
  t.match(read('m.prom'), /^nodemend_drifts\{watch="site-\w+",host="a"\} 1$/m)
  t.equal(statSync(join(dir, 'm.prom')).mode & 0o777, 0o644, 'node_exporter can read it')
  t.match(read('r.html'), '-&lt;b&gt;\\x1b[2J')
  t.notMatch(JSON.stringify([first, posts, read('r.html'), read('log')]), 'canary')

  write({ 'a/etc/motd': 'hello\n' })
  t.match(await check('--only-news'), { status: 0, stdout: 'resolved: Greet' })
  t.same(
    posts.map(({ status }) => status),
    ['drift', 'in-sync'],
  )
})

t.test('a command is unknown and is not run, unless it says that it changes nothing', async (t) => {
  const touch = (name) => ({ name, command: `touch {{ dir }}/${name}` })
  const tasks = [
    touch('plain'),
    { ...touch('insistent'), check_mode: false },
    { ...touch('harmless'), check_mode: false, changed_when: false },
    { ...touch('not due'), when: false },
    { name: 'rescued', block: [{ fail: {} }], rescue: [{ debug: {} }] },
  ]
  const { dir, cli } = await project(t, { tasks, live: 'a', folders: { disk: {} } })
  const outcome = await cli('drift site.yml')
  t.equal(outcome.status, 2)
  t.same(issuesOf(outcome), [
    'a unknown plain',
    'a unknown insistent',
    'disk unknown plain',
    'disk unknown insistent',
    'disk unknown harmless',
  ])
  t.same(
    ['plain', 'insistent', 'harmless'].filter((name) => existsSync(join(dir, name))),
    ['harmless'],
  )
  t.equal(outcome.events.at(-1).type, 'summary')
})

t.test('a host that hangs is given up in time, and meanwhile no second check starts', async (t) => {
  const mute = createServer((socket) => socket.resume()).listen(0, '127.0.0.1')
  t.teardown(() => mute.close())
  await once(mute, 'listening')
  const { start, cli, write } = await project(t, {
    play: { any_errors_fatal: true },
    tasks: [{ ping: {} }, MOTD],
    folders: { a: {} },
  })
  const ssh = `ansible_host=127.0.0.1 ansible_port=${mute.address().port} ansible_ssh_common_args='-F none'`
  write({ 'hung.ini': `hung ${ssh} ansible_password=unused\n` })
  const line = 'drift site.yml -i hosts.json -i hung.ini --timeout 600 --deadline 10'
  const first = start(line)
  await once(mute, 'connection')
  // Stopped, so that it cannot end before the second has had its try.
  first.child.kill('SIGSTOP')
  const second = await cli(line)
  first.child.kill('SIGCONT')
  t.match(second, { status: 1, events: [{ error: { code: 'locked' } }] })
  const outcome = await first.ended
  t.equal(outcome.status, 3)
  t.match(issuesOf(outcome), [/^hung unreachable no answer in/, 'a drift Greet'])
})

t.test('without a playbook, the baseline and the checks of doctor', async (t) => {
  const dir = scratch(t)
  const { cp1 } = writeSampleCluster(dir, { workers: {} })
  writeTree(dir, { 'hosts.ini': `cp1 ansible_connection=local nodemend_root=${cp1}\n` })
  const drift = (flags) => fromCron(dir, `drift -i hosts.ini ${flags}`).ended
  t.match(await drift('--record'), { status: 0, stdout: 'cp1  baseline recorded' })
  t.match(await drift('--quiet'), { status: 0, stdout: /^$/, stderr: /^$/ })

  appendFileSync(join(cp1, 'var/lib/kubelet/config.yaml'), 'maxPods: 77\n')
  appendFileSync(join(cp1, 'etc/kubernetes/pki/sa.key'), '\n')
  const manifest = join(cp1, 'etc/kubernetes/manifests/etcd.yaml')
  copyFileSync(manifest, `${manifest}.bak`)
  const outcome = await drift('--json')
  t.equal(outcome.status, 2)
  t.match(verdictOf(outcome).issues, [
    { title: '/etc/kubernetes/manifests/etcd.yaml.bak was added' },
    { title: '/etc/kubernetes/pki/sa.key has changed', detail: 'its content is kept only as a hash' },
    { title: '/var/lib/kubelet/config.yaml has changed', changes: [{ diff: { after: /maxPods: 77\n$/ } }] },
    { kind: 'finding', check: 'stray-manifest' },
  ])
  t.match(verdictOf(outcome).certificates, [{ host: 'cp1', notAfter: /^\d{4}-/ }])
})

t.test('no baseline, an older one and a damaged one each say what was not compared', async (t) => {
  const dir = scratch(t)
  const { w1 } = writeSampleCluster(dir)
  writeTree(dir, { 'hosts.ini': `w1 ansible_connection=local nodemend_root=${w1}\n` })
  const drift = (flags) => fromCron(dir, `drift -i hosts.ini ${flags}`).ended
  const none = await drift('--report r.html')
  t.match(none, { status: 0, stdout: /Not compared\n.*no baseline[^]*--record[^]*\? Partly checked/ })
  t.match(readFileSync(join(dir, 'r.html'), 'utf8'), /Partly checked[^]*Not compared: .*--record[^]*<b>w1</)

  const later = [
    '/etc/containerd/config.toml',
    '/etc/crio/crio.conf',
    '/etc/docker/daemon.json',
    '/etc/modules-load.d/k8s.conf',
    '/etc/sysctl.conf',
    '/etc/sysctl.d/k8s.conf',
    '/etc/systemd/system/cri-dockerd.service',
  ]
  const fill = (text) => writeTree(w1, Object.fromEntries(later.map((path) => [path, text])))
  fill('# one\n')
  writeTree(w1, { '/etc/sysctl.d/99-sysctl.conf': { link: '../sysctl.conf' } })
  await drift('--record')
  fill('# two\n')
  t.same(
    issuesOf(await drift('--json')),
    later.map((path) => `w1 drift ${path} has changed`),
  )

  const stored = join(
    dir,
    readdirSync(dir, { recursive: true }).find((path) => /baselines.*\.json$/.test(path)),
  )
  const { scope: _, entries, ...earlier } = JSON.parse(readFileSync(stored, 'utf8'))
  const noted = Object.entries(entries).filter(([path]) => /kube|cni/.test(path))
  writeFileSync(stored, JSON.stringify({ ...earlier, entries: Object.fromEntries(noted) }))
  t.match(verdictOf(await drift('--json')), {
    status: 'in-sync',
    uncompared: [{ what: /runtime's configuration, sysctl\.d and modules-load\.d/, hosts: ['w1'] }],
  })

  writeFileSync(stored, JSON.stringify(earlier))
  t.match(verdictOf(await drift('--json')).issues, [{ check: 'baseline', title: stored, hint: '--record' }])
})

t.test('a host that doctor cannot read is one issue, and not one more for its baseline', async (t) => {
  const { dir, cli } = await project(t, { tasks: [], folders: { a: {}, b: {} } })
  await cli('drift --record --limit a')
  rmSync(join(dir, 'b'), { recursive: true })
  const { issues } = verdictOf(await cli('drift --limit b'))
  t.match(issues, { length: 1, 0: { host: 'b', kind: 'failed', title: 'is not a folder' } })
})

t.test('run writes a report too, and a bad place for one is refused before any change', async (t) => {
  const { cli, read } = await project(t, { tasks: [MOTD], folders: { a: {} } })
  t.match(await cli('run site.yml --report no/such/r.html'), { status: 4, events: [{ error: { code: 'usage' } }] })
  t.equal(read('a/etc/motd'), undefined)
  t.equal((await cli('run site.yml --diff --report r.html')).status, 0)
  t.match(read('r.html'), /Changed[^]*Greet[^]*\+hello/)
})
