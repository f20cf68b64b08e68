import t from 'tap'
import { proxyExemptions } from '#modules/kubeadm/proxy/proxy-exemptions/plan.ts'
import { hostWith } from '../../agent/cluster/fake-cluster.ts'
import * as layouts from '../../support/sample-layouts.ts'
import { sampleOf } from './sample.ts'

const { ETCD_HOSTS, MANIFESTS, VIP } = layouts
const API_SERVER = `${MANIFESTS}/kube-apiserver.yaml`
const KUBE_VIP = {
  [`${MANIFESTS}/kube-vip.yaml`]: layouts.staticPod('kube-vip', { env: [{ name: 'address', value: VIP }] }),
}

t.test('it passes over the hosts of etcd and of balancers', async (t) => {
  const { cp1, e1 } = layouts.kubespray({ members: ETCD_HOSTS })
  const clean = cp1[API_SERVER]
  cp1[API_SERVER] = clean.replace(
    '    image:',
    '    env:\n    - name: https_proxy\n      value: http://proxy.example:3128\n$&',
  )
  const cluster = sampleOf(t, { cp1, e1, lb: layouts.behindVip({ apart: true }).lb })
  t.same((await cluster.run('purge-proxy-env')).errors, [])
  t.equal(cluster.read('cp1', API_SERVER), clean)
})

t.test("each layout's endpoint and etcd are exempt from a proxy that stays", async (t) => {
  for (const [files, exempt] of [
    [layouts.kubeKey(3).cp1, 'lb.kubesphere.local'],
    [layouts.sealos().cp1, '.cluster.local'],
    [{ ...layouts.behindVip({ apart: true }).cp1, ...KUBE_VIP }, VIP],
    [layouts.externalEtcd().cp1, ETCD_HOSTS.e3],
    [layouts.kubespray({ members: ETCD_HOSTS }).e1, ETCD_HOSTS.e3],
  ])
    t.ok((await proxyExemptions({}, await hostWith(t, files))).result.no_proxy.includes(exempt), exempt)
})
