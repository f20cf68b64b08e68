import t from 'tap'
import { cniConflict } from '#modules/kubeadm/pods/cni-conflict/plan.ts'
import { hostWith } from './fake-cluster.ts'

const list = (name, ...plugins) => JSON.stringify({ name, plugins })
const [CALICO, FLANNEL, ISTIO] = ['calico', 'flannel', 'istio-cni'].map((type) => ({ type }))
const STRAY = { type: 'bridge', ipam: { subnet: '10.88.0.0/16' } }
const calico = { '10-calico.conflist': list('k8s-pod-network', CALICO) }
const copy = list('k8s-pod-network', CALICO, ISTIO)

t.test("a mesh's copy of the intended file stays", async (t) => {
  for (const [name, files, args, removed] of [
    ["Istio's", { '02-istio-cni.conflist': copy, ...calico }, {}, []],
    ['under another name', { '01-mesh.conflist': copy, ...calico }, { keep: '10-calico.conflist' }, []],
    [
      'of a file with one plugin',
      {
        '02-istio-cni.conflist': list('k8s-pod-network', FLANNEL, ISTIO),
        '10-flannel.conf': JSON.stringify({ name: 'cbr0', ...FLANNEL }),
      },
      { cnis: ['flannel'] },
      [],
    ],
    [
      'behind a stray file',
      { '01-a.conflist': list('a', STRAY), '02-istio-cni.conflist': copy, ...calico },
      {},
      ['01-a'],
    ],
    ['but not of a stray file', { '02-istio-cni.conflist': list('a', STRAY, ISTIO), ...calico }, {}, ['02-istio-cni']],
    [
      "nor another CNI's own file",
      { ...calico, '10-canal.conflist': list('k8s-pod-network', CALICO) },
      { cnis: ['canal'] },
      ['10-calico'],
    ],
  ]) {
    const inFolder = Object.entries(files).map(([file, text]) => [`/etc/cni/net.d/${file}`, text])
    const host = await hostWith(t, { '/etc/kubernetes/kubelet.conf': '', ...Object.fromEntries(inFolder) })
    const { changes } = await cniConflict({ cnis: ['calico'], pod_ranges: ['10.244.1.0/24'], ...args }, host)
    t.same(
      changes.flatMap(({ path }) => path ?? []),
      removed.map((file) => `/etc/cni/net.d/${file}.conflist`),
      name,
    )
  }
})
