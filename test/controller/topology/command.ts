import { existsSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { nodemend } from '../../support/cli.ts'
import * as layouts from '../../support/sample-layouts.ts'
import { scratch, snapshot, writeTree } from '../../support/tree.ts'

function cluster(t, hosts, more = '') {
  const cwd = scratch(t)
  for (const [name, files] of Object.entries(hosts)) writeTree(join(cwd, name), { '/var/lib/': '', ...files })
  const lines = Object.keys(hosts).map(
    (name) => `${name} ansible_connection=local ansible_become=false nodemend_root=${cwd}/${name}\n`,
  )
  writeFileSync(join(cwd, 'hosts.ini'), lines.join('') + more)
  return { cwd, topology: (...args) => nodemend(['topology', '-i', 'hosts.ini', ...args], { cwd }) }
}

t.test('from files alone, with members outside the inventory', async (t) => {
  const { cp1, w1, e1 } = layouts.kubespray({ members: layouts.ETCD_HOSTS })
  const { cwd, topology } = cluster(t, { cp1, w1, e1, odd: { '/etc/hostname': 'a\x1b[2Jb\x9b\n' } })
  const before = snapshot(`${cwd}/cp1`)
  const [printed, json] = await Promise.all([topology(), topology('--json')])
  t.same([printed.status, json.status], [0, 0])
  for (const line of [
    'w1 · worker, balancer · 192.0.2.21',
    '  API        localhost:6443 in kubelet.conf: nginx on the host itself',
    '  installer  kubespray, by /etc/kubernetes/kubelet.env',
    String.raw`odd · no part in the cluster · named a\x1b[2jb\x9b`,
    "etcd · systemd units · 3 members, by the hosts' files",
    '  -      outside the inventory  https://192.0.2.32:2379',
  ]) {
    t.ok(printed.stdout.split('\n').includes(line), line)
  }
  t.notMatch(printed.stdout + json.stdout, /[\x1b\x9b]/)
  t.match(JSON.parse(json.stdout), {
    format: 1,
    complete: true,
    hosts: [{ host: 'cp1', roles: ['control-plane'] }, { host: 'w1' }, { host: 'e1', etcd: { runs: 'unit' } }],
    etcd: [{ source: 'files', members: [{ name: 'etcd1', host: 'e1' }, { host: undefined }, { host: undefined }] }],
    unverified: [/^etcd's member list: it needs a running host/, /^the Nodes: it needs a running host/],
  })
  t.same(snapshot(`${cwd}/cp1`), before)
  t.notOk(existsSync(`${cwd}/cp1/var/lib/nodemend/lock`), 'it takes no lock')
})

t.test('an unreachable host is named, and the others are shown', async (t) => {
  const { w1, lb } = layouts.behindVip({ apart: true })
  const { topology } = cluster(t, { w1, lb }, 'gone ansible_host=127.0.0.1 ansible_port=1\n')
  const [printed, json] = await Promise.all([topology(), topology('--json')])
  t.match(printed, { status: 3, stdout: /a VIP of keepalived\n.*^Not read\n {2}gone /ms })
  t.equal(json.status, 3)
  t.has(JSON.parse(json.stdout), { complete: false, errors: [{ host: 'gone', error: { code: 'unreachable' } }] })
  t.match(await topology('--json', '--limit', 'nobody'), { status: 4, events: [{ error: { code: 'no-hosts' } }] })
})
