import { movedControlPlane } from '../../../../test/support/sample-hosts.ts'

export default [
  {
    args: { sans: 'api.example' },
    files: movedControlPlane,
    changes: ['write /etc/kubernetes/pki/apiserver.crt'],
  },
]
