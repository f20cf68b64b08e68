import { failApiServer, lostCredential } from '../../test/support/sample-plane-facts.ts'

export const cases = {
  'it explains the API': [
    ({ cp1 }) => (failApiServer(cp1, {}), (cp1.credentials = [lostCredential()])),
    'error pki-missing cp1 run fix-pki --limit cp1',
  ],
  'the CA is external': [
    ({ cp1 }) => (cp1.credentials = [lostCredential({ obstacle: 'ca.key is missing' })]),
    'error pki-missing cp1',
  ],
  "the host's CA is not the cluster's": [
    ({ cp1 }) => ((cp1.credentials = [lostCredential()]), (cp1.pki.trust[1].keyIds = ['other'])),
    'error pki-missing cp1',
    'error pki-mismatch cp1',
  ],
  'nothing uses it': [
    ({ cp1 }) => (cp1.credentials = [lostCredential({ name: 'super-admin.conf', users: [] })]),
    'warning pki-missing cp1 run fix-pki --limit cp1',
  ],
}
