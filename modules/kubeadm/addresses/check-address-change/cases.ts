import { movedControlPlane, SWAP } from '../../../../test/support/sample-hosts.ts'

function withoutCaKey() {
  const { '/etc/kubernetes/pki/ca.key': _, ...rest } = movedControlPlane()
  return rest
}

export default [
  {
    args: { mapping: SWAP },
    files: movedControlPlane,
    changes: [],
    refuses: { files: withoutCaKey, message: /ca\.key/ },
  },
]
