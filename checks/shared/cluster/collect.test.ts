// The collectors that read the cluster's objects. The objects are cut from what Kubernetes 1.34 and etcd 3.5 gave.
import forge from 'node-forge'
import t from 'tap'
import { hostWith, CONTROL_PLANE } from '../../../test/agent/cluster/fake-cluster.ts'
import { keyText, newKeys } from '../../../test/support/sample-pki.ts'
import { apiServices } from '../../api-service/collect.ts'
import { certificateRequests } from '../../certificate-request/collect.ts'
import { missingDns } from '../../missing-addon/collect.ts'
import { rangeAllocation } from '../../pod-range/collect.ts'
import { terminating } from '../../stuck-namespace/collect.ts'
import { etcdMetrics } from '../etcd-metrics/collect.ts'
import { kubeProxyAbsence } from './kube-proxy.ts'

/** `objects` go by the last word of their path. */
function apiWith(objects) {
  const get = async (path) => objects[path.split('?')[0].split('/').at(-1)]
  return { get, list: async (path) => (await get(path)) ?? [] }
}
const read = (collector, objects) =>
  collector.read({ api: async () => apiWith(objects), nodes: async () => objects.nodes })
const named = (name, more) => ({
  metadata: { name, namespace: 'kube-system', labels: { 'k8s-app': 'kube-dns' } },
  ...more,
})
const condition = (type, status, message) => ({ type, status, message })

t.test('an unavailable APIService comes with the state of its pods', async (t) => {
  const apiService = (name, status) => ({
    metadata: { name },
    spec: { group: 'metrics.k8s.io', version: 'v1beta1', service: { namespace: 'kube-system', name: 'metrics' } },
    status: { conditions: [condition('Available', status)] },
  })
  const containerStatuses = [{ state: { waiting: { reason: 'ImagePullBackOff' } } }]
  const found = await read(apiServices, {
    apiservices: [apiService('up', 'True'), apiService('down', 'False')],
    metrics: named('metrics', { spec: { selector: { app: 'metrics' } } }),
    pods: [
      named('evicted', { status: { phase: 'Failed' } }),
      named('m', { spec: { nodeName: 'w1' }, status: { containerStatuses } }),
    ],
  })
  t.same(
    found.map(({ name, groupVersion, pods }) => [name, groupVersion, pods]),
    [['down', 'metrics.k8s.io/v1beta1', [{ name: 'kube-system/m', state: 'in ImagePullBackOff on w1' }]]],
  )
})

t.test('a namespace tells what it waits for', async (t) => {
  const conditions = [
    condition('NamespaceDeletionDiscoveryFailure', 'True', 'Discovery failed'),
    condition('NamespaceDeletionContentFailure', 'False', 'All content successfully deleted'),
    condition('NamespaceContentRemaining', 'True', 'Some resources are remaining'),
  ]
  const metadata = { name: 'shop', deletionTimestamp: '1970-01-01T00:00:01Z', finalizers: ['example.com/auth'] }
  t.same(
    await read(terminating, {
      namespaces: [{ metadata, spec: { finalizers: ['kubernetes'] }, status: { conditions } }],
    }),
    [
      {
        name: 'shop',
        since: 1000,
        discovery: 'Discovery failed',
        obstacles: ['Some resources are remaining', 'The namespace itself has the finalizer example.com/auth'],
      },
    ],
  )
})

t.test('only the latest request of a kubelet counts, and only for its own names', async (t) => {
  const key = forge.pki.privateKeyFromPem(keyText(newKeys('rsa').privateKey))
  const signed = forge.pki.createCertificationRequest()
  signed.publicKey = forge.pki.setRsaPublicKey(key.n, key.e)
  signed.setSubject([
    { shortName: 'O', value: 'system:nodes' },
    { shortName: 'CN', value: 'system:node:w1' },
  ])
  const altNames = [
    { type: 2, value: 'w1' },
    { type: 7, ip: '192.0.2.21' },
  ]
  signed.setAttributes([{ name: 'extensionRequest', extensions: [{ name: 'subjectAltName', altNames }] }])
  signed.sign(key)
  const request = (minutes, status, username = 'system:node:w1') => ({
    metadata: { name: `csr-${minutes}`, creationTimestamp: new Date(Date.now() - minutes * 60_000).toJSON() },
    spec: {
      signerName: 'kubernetes.io/kubelet-serving',
      username,
      request: btoa(forge.pki.certificationRequestToPem(signed)),
    },
    status,
  })
  const waiting = async (items, address = '192.0.2.21') => {
    const nodes = [{ metadata: { name: 'w1' }, status: { addresses: [{ address }] } }]
    const found = await read(certificateRequests, { certificatesigningrequests: { items }, nodes })
    return found.map(({ name, since, fits }) => [name, Math.round((Date.now() - since) / 60_000), fits])
  }
  const issued = { certificate: 'x' }
  t.same(await waiting([request(40), request(30, issued), request(16), request(1)]), [['csr-1', 16, true]])
  t.same(await waiting([request(16), request(1, issued)]), [], 'a later one was issued')
  t.same(await waiting([request(90)]), [], 'the one that was issued has since been deleted')
  t.same(await waiting([request(1, { conditions: [condition('Denied')] })]), [])
  t.same(await waiting([request(1)], '192.0.2.99'), [['csr-1', 1, false]], "another's address")
  t.same(await waiting([request(1, {}, 'mallory')]), [['csr-1', 1, false]], 'from no node')
})

t.test('CoreDNS is missing only where nothing is meant to run', async (t) => {
  const labels = { 'k8s-app': 'kube-dns' }
  const services = [named('kube-dns', { spec: { clusterIP: '10.96.0.10', selector: labels } })]
  const scaledTo = (replicas) => [named('coredns', { spec: { replicas, template: { metadata: { labels } } } })]
  const [service, deployment] = ['kube-system/kube-dns', 'kube-system/coredns']
  t.same(await read(missingDns, { services, deployments: scaledTo(0) }), { service, deployment, address: '10.96.0.10' })
  t.has(await read(missingDns, { deployments: scaledTo(2) }), { service: undefined, deployment })
  t.notOk(await read(missingDns, { services, deployments: scaledTo(2) }), 'its pods have yet to start')
  t.notOk(await read(missingDns, { services, pods: [named('of-a-daemon-set')] }))
  t.notOk(await read(missingDns, {}), 'it was never installed')
})

t.test('kube-proxy is absent only where nothing does its work', async (t) => {
  const spec = { template: { spec: { containers: [] } } }
  const on = (nodes) => [
    named('kube-proxy', { spec, status: { observedGeneration: 1, desiredNumberScheduled: nodes } }),
  ]
  const absence = (daemonSets, objects = {}) => kubeProxyAbsence(apiWith(objects), daemonSets)
  t.same([await absence(on(3)), await absence(on(0)), await absence([])], [undefined, 'unscheduled', 'deleted'])
  t.notOk(await absence(on(0), { default: { spec: { bpfEnabled: true } } }), "Calico's eBPF mode")
  t.notOk(await absence([], { pods: [named('kube-proxy-w1')] }), 'a static pod')
})

t.test("a control plane tells its pod ranges, and its etcd's syncs", async (t) => {
  const path = '/etc/kubernetes/manifests/kube-controller-manager.yaml'
  const flags = ['--allocate-node-cidrs=true', '--cluster-cidr=10.244.0.0/22,fd00::/56'].map(
    (flag) => `\n    - ${flag}`,
  )
  const manifest = CONTROL_PLANE[path]
    .replace(/^ +- --(?:allocate-node|cluster-cidr).*\n/gm, '')
    .replace('    - kube-controller-manager', `$&${flags.join('')}`)
  const host = await hostWith(t, { ...CONTROL_PLANE, [path]: manifest })
  t.match(rangeAllocation.read({ host }), { isOn: true, pools: [{ nodes: 4 }, { nodes: 256 }] })

  const metrics = async () => `etcd_disk_backend_commit_duration_seconds_bucket{le="0.128"} 376
etcd_disk_wal_fsync_duration_seconds_bucket{le="0.128"} 1.2e+06
etcd_disk_wal_fsync_duration_seconds_bucket{le="+Inf"} 1.200007e+06
etcd_disk_wal_fsync_duration_seconds_count 1.200007e+06
# HELP etcd_server_quota_backend_bytes Current backend storage quota size in bytes.
etcd_server_quota_backend_bytes 2.147483648e+09
process_start_time_seconds 1.79871412727e+09`
  t.same(await etcdMetrics.read({ host: { ...host, etcd: () => ({ metrics }) } }), {
    quota: 2 ** 31,
    started: 1_798_714_127_270,
    fsyncs: { total: 1_200_007, over: { 128: 7 } },
  })
})
