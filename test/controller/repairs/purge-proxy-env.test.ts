import t from 'tap'
import * as layouts from '../../support/sample-layouts.ts'
import { sampleOf } from './sample.ts'

const { ETCD_HOSTS, MANIFESTS, VIP } = layouts
const API_SERVER = `${MANIFESTS}/kube-apiserver.yaml`
const KUBE_VIP = layouts.staticPod('kube-vip', { env: [{ name: 'address', value: VIP }] })

t.test("repair mode exempts each layout's endpoint and etcd, beside hosts that are no nodes", async (t) => {
  for (const [trees, hosts, exempt] of [
    [layouts.kubeKey(3), 'cp1,w1', 'lb.kubesphere.local'],
    [layouts.sealos(), 'cp1,w1', 'apiserver.cluster.local'],
    [layouts.behindVip({ apart: true }), 'cp1,lb', VIP],
    [{ cp1: { ...layouts.behindVip({ apart: true }).cp1, [`${MANIFESTS}/kube-vip.yaml`]: KUBE_VIP } }, 'cp1', VIP],
    [layouts.externalEtcd(), 'cp1,e1', ETCD_HOSTS.e3],
    [layouts.kubespray({ members: ETCD_HOSTS }), 'cp1,e1', ETCD_HOSTS.e3],
  ]) {
    const proxy = '    env:\n    - name: https_proxy\n      value: http://proxy.example:3128\n'
    trees.cp1[API_SERVER] = trees.cp1[API_SERVER].replace('    image:', `${proxy}$&`)
    const cluster = sampleOf(t, trees)
    const { errors } = await cluster.run('purge-proxy-env', {}, '--limit', hosts, '-e', 'proxy_mode=repair')
    t.same(errors, [])
    const entries = /name: no_proxy\n +value: ["']?([^"'\n]*)/i.exec(cluster.read('cp1', API_SERVER))[1].split(',')
    t.ok(
      entries.some((entry) => entry === exempt || (entry.startsWith('.') && exempt.endsWith(entry))),
      exempt,
    )
  }
})
