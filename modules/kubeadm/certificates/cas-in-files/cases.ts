import { extendAuthority } from '#agent/formats/reissue.ts'
import { createPrivateKey, X509Certificate } from 'node:crypto'
import { controlPlane, writes } from '../../../../test/support/sample-hosts.ts'

const files = controlPlane()
const [certificate, key] = [files['/etc/kubernetes/pki/ca.crt'], files['/etc/kubernetes/pki/ca.key']]
const renewed = extendAuthority(
  { certificate: new X509Certificate(certificate), key: createPrivateKey(key) },
  new Date('2099-01-01'),
)

export default [
  {
    args: { certificates: [renewed] },
    files,
    changes: writes(
      '/etc/kubernetes',
      'admin.conf controller-manager.conf kubelet.conf scheduler.conf super-admin.conf pki/ca.crt',
    ),
  },
]
