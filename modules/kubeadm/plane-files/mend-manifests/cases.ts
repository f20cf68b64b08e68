import { sampleCluster } from '#test/support/sample-cluster.ts'

const API = '/etc/kubernetes/manifests/kube-apiserver.yaml'
const node = sampleCluster({ keys: 'ecdsa', workers: {} }).cp1
const withFlag = (flag) => ({ ...node, [API]: node[API].replace('    - --allow', `    - ${flag}\n$&`) })

export default [
  {
    args: {},
    files: { ...withFlag('--audit-policy-file=/etc/audit.yaml'), '/etc/audit.yaml': 'rules: []' },
    changes: [`write ${API}`],
    result: { mended: ['kube-apiserver'] },
    refuses: {
      files: withFlag('--encryption-provider-config=/etc/kubernetes/pki/keys.yaml'),
      message: /keys\.yaml is missing/,
    },
  },
]
