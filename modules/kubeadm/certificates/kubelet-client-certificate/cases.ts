import { expiredControlPlane } from '../../../../test/support/sample-hosts.ts'

export default [
  {
    module: 'kubelet_renewal_request',
    args: {},
    files: expiredControlPlane,
    changes: [],
    result: { request: { certificate: /^-----BEGIN CERTIFICATE/, public_key: /^-----BEGIN PUBLIC KEY/ } },
  },
  {
    module: ['sign_kubelet_renewal', 'kubelet_client_certificate'],
    live: 'It needs the random result of an earlier step; test/controller/repairs/certificates.ts covers it.',
  },
]
