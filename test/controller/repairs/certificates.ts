import { createPrivateKey, X509Certificate } from 'node:crypto'
import { readlinkSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { startAgent } from '../../support/agent.ts'
import { ETCD_HOSTS, ETCD_SSL, kubespray } from '../../support/sample-layouts.ts'
import { sample, sampleOf } from './sample.ts'

const EXPIRED = { notBefore: new Date(0), notAfter: new Date(1e12) }
const CLIENT = '/var/lib/kubelet/pki/kubelet-client-current.pem'

t.test('renew-certs renews what has expired, and no private key travels', async (t) => {
  const cluster = sample(t, EXPIRED)
  const client = () => cluster.read('w1', readlinkSync(join(cluster.roots.w1, CLIENT)))
  const [oldClient, ca] = [client(), cluster.read('cp1', '/etc/kubernetes/pki/ca.crt')]
  const { errors, stdout } = await cluster.run('renew-certs', {}, '--diff')
  t.same(errors, [])
  t.notMatch(stdout, /PRIVATE KEY|client-key-data: \w/)

  const admin = atob(/client-certificate-data: (\S+)/.exec(cluster.read('cp1', '/etc/kubernetes/admin.conf'))[1])
  for (const pem of [client(), admin, cluster.read('cp1', '/etc/kubernetes/pki/apiserver.crt')]) {
    const certificate = new X509Certificate(pem)
    t.ok(
      Date.parse(certificate.validTo) > Date.now() && certificate.verify(new X509Certificate(ca).publicKey),
      certificate.subject,
    )
  }
  const fitsKey = (pem) => new X509Certificate(client()).checkPrivateKey(createPrivateKey(pem))
  t.same([fitsKey(client()), fitsKey(oldClient)], [true, false], 'the worker has a new key')
  t.same((await cluster.run('renew-certs')).changed, [])
})

const PKI = '/etc/kubernetes/pki'
const isValid = (pem) => Date.parse(new X509Certificate(pem).validTo) > Date.now()

t.test('with an external etcd whose key no host has, renew-certs renews the rest and lists that', async (t) => {
  const cluster = sample(t, EXPIRED)
  for (const path of [
    'manifests/etcd.yaml',
    ...['ca.key', 'server.crt', 'peer.crt', 'healthcheck-client.crt'].map((name) => `pki/etcd/${name}`),
  ])
    rmSync(join(cluster.roots.cp1, '/etc/kubernetes', path))
  const { errors, warnings } = await cluster.run('renew-certs')
  t.same(errors, [])
  t.same(
    ['apiserver', 'apiserver-etcd-client'].map((name) => isValid(cluster.read('cp1', `${PKI}/${name}.crt`))),
    [true, false],
  )
  t.match(
    [...new Set(warnings)],
    [/apiserver-etcd-client.crt is left alone, since .*etcd\/ca.key is missing.*it expired on 2001/],
  )
})

t.test("the host that has a CA's key signs for the others, also outside --limit", async (t) => {
  const cluster = sample(t, { ...EXPIRED, controlPlanes: { cp1: '192.0.2.11', cp2: '192.0.2.12' } })
  rmSync(join(cluster.roots.cp1, `${PKI}/ca.key`))
  const untouched = cluster.state()[1]
  const { errors, warnings } = await cluster.run('renew-certs', {}, '--limit', 'cp1,w1')
  t.same([errors, warnings], [[], []])
  t.ok(isValid(cluster.read('cp1', `${PKI}/apiserver.crt`)))
  t.ok(isValid(cluster.read('w1', readlinkSync(join(cluster.roots.w1, CLIENT)))))
  t.same(cluster.state()[1], untouched)
})

t.test("renew-certs renews the certificates of etcd's units, on hosts that are no nodes", async (t) => {
  const { e1, e2, cp1 } = kubespray({ members: ETCD_HOSTS, profile: EXPIRED })
  const cluster = sampleOf(t, { e1, e2, cp1 })
  const client = cluster.read('cp1', CLIENT)
  t.same((await cluster.run('renew-certs', {}, '-e', 'renew_within_days=400')).errors, [])
  t.not(cluster.read('cp1', readlinkSync(join(cluster.roots.cp1, CLIENT))), client, "and cp1's kubelet")
  for (const host of ['e1', 'e2']) t.ok(isValid(cluster.read(host, `${ETCD_SSL}/member-${host}.pem`)), host)
})

t.test('a host that signs for another adds no name but those of the task, and copies no CA', async (t) => {
  const { roots, read } = sample(t, { workers: {} })
  const cp1 = startAgent({ root: roots.cp1 })
  t.teardown(cp1.close)
  const sign = (file, names) => {
    const requests = [{ id: 'a', certificate: read('cp1', `${PKI}/${file}`), names }]
    return cp1.task('sign_certificates', { requests, allowed: ['192.0.2.50'] }, { raw: true })
  }
  t.equal(
    new X509Certificate((await sign('apiserver.crt', ['cp1', '192.0.2.50'])).result.signed.a).subjectAltName,
    'DNS:cp1, IP Address:192.0.2.50',
  )
  t.match((await sign('apiserver.crt', ['bank.example'])).error, {
    code: 'refused',
    message: /would gain the name bank.example/,
  })
  t.same((await sign('ca.crt')).result.signed, {})
})

t.test("a node cannot have a certificate signed in another's name", async (t) => {
  const { roots } = sample(t, { ...EXPIRED, workers: { w1: '192.0.2.21', w2: '192.0.2.22' } })
  const [cp1, w1, w2] = Object.values(roots).map((root) => startAgent({ root }))
  t.teardown(() => Promise.all([cp1, w1, w2].map(({ close }) => close())))
  const [own, other] = await Promise.all(
    [w1, w2].map(async (node) => (await node.task('kubelet_renewal_request')).result.request),
  )
  const { error } = await cp1.task('sign_kubelet_renewal', { request: { ...own, certificate: other.certificate } })
  t.match(error, { code: 'refused', message: /system:node:w2/ })
})

t.test("kubelet's new certificate can be given twice, as after a run that broke off", async (t) => {
  const { roots } = sample(t, EXPIRED)
  const [cp1, w1] = [roots.cp1, roots.w1].map((root) => startAgent({ root }))
  t.teardown(() => Promise.all([cp1, w1].map(({ close }) => close())))
  const { request } = (await w1.task('kubelet_renewal_request')).result
  const { certificate } = (await cp1.task('sign_kubelet_renewal', { request })).result
  t.match((await w1.task('kubelet_client_certificate', { certificate })).result, { changed: true })
  const again = await w1.task('kubelet_client_certificate', { certificate })
  t.same([again.error, again.changes], [undefined, []])
  const other = await w1.task('kubelet_client_certificate', { certificate: request.certificate })
  t.match(other.error, { message: /not for the key/ })
})

t.test('add-cert-sans', async (t) => {
  const cluster = sample(t, { workers: {} })
  t.match((await cluster.run('add-cert-sans', {}, '-e', 'sans=10.0.0.300')).errors, [
    /must be a list, each a host name or an address/,
  ])
  t.same((await cluster.run('add-cert-sans', {}, '-e', 'sans=API.example,203.0.113.7')).errors, [])
  const { subjectAltName } = new X509Certificate(cluster.read('cp1', '/etc/kubernetes/pki/apiserver.crt'))
  t.match(subjectAltName, /IP Address:192.0.2.11, DNS:api.example, IP Address:203.0.113.7$/)
})
