import { createPrivateKey, X509Certificate } from 'node:crypto'
import { readdirSync, readFileSync, readlinkSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { extendAuthority } from '#agent/formats/reissue.ts'
import { nodemend } from '../../support/cli.ts'
import { sampleCluster } from '../../support/sample-cluster.ts'
import { ETCD_HOSTS, ETCD_SSL, kubespray } from '../../support/sample-layouts.ts'
import { issue } from '../../support/sample-pki.ts'
import { writeTree } from '../../support/tree.ts'
import { sample, sampleOf } from './sample.ts'

const DAY = 86_400_000
const PKI = '/etc/kubernetes/pki'
const [CA, PROXY_CA, ETCD_CA] = ['ca', 'front-proxy-ca', 'etcd/ca'].map((name) => `${PKI}/${name}.crt`)
const CLIENT = '/var/lib/kubelet/pki/kubelet-client-current.pem'
const EXPIRED = { notBefore: new Date(0), notAfter: new Date(1e12) }
const TWO_PLANES = { controlPlanes: { cp1: '192.0.2.11', cp2: '192.0.2.12' } }

const daysLeft = (pem) => Math.round((Date.parse(new X509Certificate(pem).validTo) - Date.now()) / DAY)
const caIn = (kubeconfig) => atob(/certificate-authority-data: (\S+)/.exec(kubeconfig)[1])
const write = (cluster, host, path, text) => writeFileSync(join(cluster.roots[host], path), text)

/** Gives the CA at `path` of the first host another end, in every file of every host. */
function endCa(cluster, path, days, keyPath = path.replace(/crt$/, 'key')) {
  const [first] = Object.keys(cluster.roots)
  const old = cluster.read(first, path)
  const authority = { certificate: new X509Certificate(old), key: createPrivateKey(cluster.read(first, keyPath)) }
  const ended = extendAuthority(authority, new Date(Date.now() + days * DAY))
  for (const root of Object.values<string>(cluster.roots)) {
    const entries = readdirSync(join(root, 'etc'), { recursive: true, withFileTypes: true })
    for (const entry of entries.filter((each) => each.isFile())) {
      const file = join(entry.parentPath, entry.name)
      const text = readFileSync(file, 'utf8')
      writeFileSync(file, text.replaceAll(old, ended).replaceAll(btoa(old), btoa(ended)))
    }
  }
  return ended
}

function expired(t, options = {}) {
  const cluster = sample(t, { ...EXPIRED, ...options })
  for (const path of [CA, PROXY_CA, ETCD_CA]) endCa(cluster, path, -1)
  return cluster
}

for (const keys of ['rsa', 'ecdsa'] as const) {
  t.test(`a CA with an ${keys} key changes in nothing but its end`, async (t) => {
    const ca = issue({ name: 'kubernetes', keys })
    const old = new X509Certificate(ca.cert)
    const renewed = new X509Certificate(
      extendAuthority({ certificate: old, key: ca.privateKey }, new Date('2044-01-02')),
    )
    const stamp = ({ validTo }) => new Date(validTo).toISOString().replace(/\D/g, '').slice(2, 14)
    const body = ({ raw }) => raw.toString('binary', 4, 8 + raw.readUInt16BE(6))
    t.equal(body(renewed), body(old).replace(stamp(old), '440102000000'))
    t.ok(renewed.verify(old.publicKey))
    t.ok(new X509Certificate(issue({ name: 'leaf' }, ca).cert).checkIssued(renewed))
  })
}

t.test('expired CAs and their leaves are renewed on every host, and a rollback restores the files', async (t) => {
  const cluster = expired(t, TWO_PLANES)
  const before = cluster.state()
  const preview = await cluster.run('renew-ca', {}, '--check')
  t.same([preview.errors, preview.warnings, cluster.state()], [[], [], before])
  t.ok(
    preview.changed.includes('w1: certificates : Give kubelet its new certificate'),
    'the plan shows what the renewed CA will sign',
  )

  const { errors, stdout, events } = await cluster.run('renew-ca', {}, '--diff')
  t.same(errors, [])
  t.notMatch(stdout, /PRIVATE KEY|client-key-data: \w/)
  const ca = cluster.read('cp1', CA)
  for (const path of [CA, PROXY_CA, ETCD_CA]) {
    t.equal(daysLeft(cluster.read('cp1', path)), 3653, path)
    t.equal(cluster.read('cp2', path), cluster.read('cp1', path))
  }
  const copies = [
    cluster.read('w1', CA),
    caIn(cluster.read('w1', '/etc/kubernetes/kubelet.conf')),
    caIn(cluster.read('cp2', '/etc/kubernetes/admin.conf')),
  ]
  t.same(copies, [ca, ca, ca])
  const client = cluster.read('w1', readlinkSync(join(cluster.roots.w1, CLIENT)))
  t.same([client, cluster.read('cp2', `${PKI}/etcd/peer.crt`)].map(daysLeft), [365, 365])
  t.same((await cluster.run('renew-ca')).changed, [])

  t.match(await nodemend(['rollback', events[0].run, '--yes']), { status: 0 })
  t.same(cluster.state(), before)
})

t.test('a valid CA is renewed, unless that is recent or it lasts longer', async (t) => {
  const cluster = sample(t, {})
  endCa(cluster, CA, 3600)
  const kept = [endCa(cluster, PROXY_CA, 3630), endCa(cluster, ETCD_CA, 36_000)]
  const leaf = cluster.read('cp1', `${PKI}/apiserver.crt`)
  t.same((await cluster.run('renew-ca')).errors, [])
  t.equal(daysLeft(cluster.read('w1', CA)), 3653)
  t.same(
    [PROXY_CA, ETCD_CA, `${PKI}/apiserver.crt`].map((path) => cluster.read('cp1', path)),
    [...kept, leaf],
  )
})

t.test('a renewal that has reached only a worker is finished with the same certificate', async (t) => {
  const cluster = expired(t)
  const authority = {
    certificate: new X509Certificate(cluster.read('cp1', CA)),
    key: createPrivateKey(cluster.read('cp1', `${PKI}/ca.key`)),
  }
  const begun = extendAuthority(authority, new Date(Date.now() + 3650 * DAY))
  write(cluster, 'w1', CA, begun)
  t.same((await cluster.run('renew-ca')).errors, [])
  t.same([cluster.read('cp1', CA), caIn(cluster.read('w1', '/etc/kubernetes/kubelet.conf'))], [begun, begun])
})

t.test("a copy that the CA's key has not signed is never spread", async (t) => {
  const cluster = expired(t)
  const certificate = new X509Certificate(cluster.read('cp1', CA))
  const damaged = extendAuthority({ certificate, key: issue({ name: 'other' }).privateKey }, new Date('2090-01-01'))
  write(cluster, 'w1', CA, damaged)
  t.same((await cluster.run('renew-ca', {}, '--limit', 'cp1')).errors, [])
  t.equal(daysLeft(cluster.read('cp1', CA)), 3653)
})

t.test('a host that was left out is named, and catches up alone', async (t) => {
  const cluster = expired(t)
  t.match((await cluster.run('renew-ca', {}, '--limit', 'w1')).errors, [/its key is on cp1, which this run leaves out/])
  t.match((await cluster.run('renew-ca', {}, '--limit', 'cp1')).warnings, [/This run leaves out w1/])
  const { errors, warnings } = await cluster.run('renew-ca', {}, '--limit', 'w1', '-e', 'ca_valid_days=5000')
  t.same([errors, warnings, cluster.read('w1', CA)], [[], [], cluster.read('cp1', CA)])
})

t.test("in a bundle and in a personal kubeconfig, another cluster's CA stays", async (t) => {
  const cluster = expired(t)
  const [old, other] = [cluster.read('cp1', CA), sampleCluster().cp1[CA]]
  const config = (ca) => `clusters: # mine
- { name: other, cluster: { certificate-authority-data: ${btoa(other)} } }
- { name: both, cluster: { certificate-authority-data: ${btoa(other + ca)} } }
- { name: by-file, cluster: { certificate-authority: bundle.pem } }
`
  writeTree(cluster.roots.w1, { '/root/.kube/config': config(old), '/root/.kube/bundle.pem': `# ours\n${old}${other}` })
  t.same((await cluster.run('renew-ca')).errors, [])
  const renewed = cluster.read('cp1', CA)
  t.equal(cluster.read('w1', '/root/.kube/config'), config(renewed))
  t.equal(cluster.read('w1', '/root/.kube/bundle.pem'), `# ours\n${renewed}${other}`)
})

t.test("the one host with the key of kubespray's etcd signs for all", async (t) => {
  const { e1, e2, cp1 } = kubespray({ members: ETCD_HOSTS, profile: EXPIRED })
  const cluster = sampleOf(t, { e1, e2, cp1 })
  endCa(cluster, `${ETCD_SSL}/ca.pem`, -1, `${ETCD_SSL}/ca-key.pem`)
  t.same((await cluster.run('renew-ca', {}, '--check')).errors, [])
  t.same((await cluster.run('renew-ca')).errors, [])
  const copies = new Set(['e1', 'e2', 'cp1'].map((host) => cluster.read(host, `${ETCD_SSL}/ca.pem`)))
  t.same([...copies].map(daysLeft), [3653])
  t.equal(daysLeft(cluster.read('e2', `${ETCD_SSL}/member-e2.pem`)), 365)
})

t.test('what cannot be renewed is refused by name, before anything changes', async (t) => {
  const refusal = async (cluster, ...args) => {
    const before = cluster.state()
    const { errors, stderr } = await cluster.run('renew-ca', {}, ...args)
    t.same(cluster.state(), before)
    return errors.join() + stderr
  }
  const dead = expired(t)
  t.match(await refusal(dead, '-e', 'cas=cluster,etcd'), /The front-proxy CA .* expired on .*`cas` leaves it out/)
  t.match(await refusal(dead, '-e', 'cas=ectd'), /must be .*one of cluster, front-proxy, etcd/)
  t.match(await refusal(dead, '-e', 'ca_valid_days=10'), /must be a number of days from 90 to 36525/)
  rmSync(join(dead.roots.cp1, `${PKI}/etcd/ca.key`))
  t.match(await refusal(dead), /The etcd CA \(.*etcd\/ca.crt on cp1\) cannot be signed again: .*etcd\/ca.key/)

  const cluster = sample(t, {})
  write(cluster, 'cp1', PROXY_CA, issue({ name: 'front-proxy-ca' }, issue({ name: 'Company Root' })).cert)
  t.match(await refusal(cluster), /front-proxy-ca.crt on cp1\) is an intermediate CA, which only CN=Company Root/)
  t.same((await cluster.run('renew-ca', {}, '-e', 'cas=cluster ca_valid_days=5000')).errors, [])
  t.same(
    [CA, ETCD_CA].map((path) => daysLeft(cluster.read('cp1', path))),
    [5000, 3650],
  )
})

t.test('renew-certs points to renew-ca', async (t) => {
  const { events } = await expired(t).run('renew-certs')
  t.match(events.find(({ error }) => error).error, { message: /The CA .* has expired/, hint: /^Run renew-ca/ })
})
