import { lostCredential } from '../../test/support/sample-plane-facts.ts'

export const cases = {
  'others have the certificate': [
    ({ cp1 }) => (cp1.credentials = [lostCredential({ kind: 'shared', name: 'etcd/ca.crt' })]),
    'error ca-missing cp1 run fix-pki --limit cp1',
  ],
  'a key is never made again': [
    ({ cp1 }) => (cp1.credentials = [lostCredential({ kind: 'shared', name: 'sa.key', obstacle: 'shared' })]),
    'error ca-missing cp1',
  ],
}
