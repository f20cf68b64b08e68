import { createPrivateKey, X509Certificate } from 'node:crypto'
import { readlinkSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { startAgent } from '../../support/agent.ts'
import { sample } from './sample.ts'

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

t.test('add-cert-sans', async (t) => {
  const cluster = sample(t, { workers: {} })
  t.match((await cluster.run('add-cert-sans', {}, '-e', 'sans=10.0.0.300')).errors, [
    /must be a list, each a host name or an address/,
  ])
  t.same((await cluster.run('add-cert-sans', {}, '-e', 'sans=API.example,203.0.113.7')).errors, [])
  const { subjectAltName } = new X509Certificate(cluster.read('cp1', '/etc/kubernetes/pki/apiserver.crt'))
  t.match(subjectAltName, /IP Address:192.0.2.11, DNS:api.example, IP Address:203.0.113.7$/)
})
