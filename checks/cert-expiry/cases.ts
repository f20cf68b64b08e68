import { certificate, DAY, takeDown } from '../../test/support/sample-facts.ts'
import { stopUnit } from '../../test/support/sample-layout-facts.ts'

export const cases = {
  'an expired certificate explains the outage': [
    ({ cp1 }) => (takeDown(cp1), (certificate(cp1, 'server.crt').notAfter = cp1.now - 1)),
    'error cert-expiry cp1 run renew-certs',
  ],
  'one that is only due does not': [
    ({ cp1 }) => (takeDown(cp1), (certificate(cp1, 'server.crt').notAfter = cp1.now + 29 * DAY)),
    'error etcd-members cp1',
    'warning cert-expiry cp1 run renew-certs',
  ],
  '31 days are enough': [({ w1 }) => (certificate(w1, 'kubelet.conf').notAfter = w1.now + 31 * DAY)],
  'a CA is due': [
    ({ w1 }) => (certificate(w1, 'ca.crt').notAfter = w1.now + DAY),
    'warning cert-expiry w1 run renew-ca',
  ],
  "once a CA has expired, another host's leaves need its repair too": [
    ({ cp1, w1 }) => (
      (certificate(cp1, 'front-proxy-ca.crt').notAfter = 0),
      (certificate(w1, 'kubelet.conf').notAfter = 0)
    ),
    'error cert-expiry cp1 run renew-ca',
    'error cert-expiry w1 run renew-ca',
  ],
  "a CA that is not the cluster's has no repair": [
    ({ w1 }) =>
      w1.pki.certificates.push({ ...certificate(w1, 'ca.crt'), path: '/etc/kubernetes/pki/oidc.crt', notAfter: 0 }),
    'error cert-expiry w1',
  ],
  "nothing checks kubelet's own certificate": [
    ({ w1 }) => (certificate(w1, 'kubelet.crt').notAfter = 0),
    'note cert-expiry w1',
  ],
}

export const layoutCases = {
  "a unit's certificate has expired": [
    'apart',
    ({ e2 }) => (stopUnit(e2), (certificate(e2, 'member-e2.pem').notAfter = 0)),
    'error e2: Certificates have expired → run renew-certs',
  ],
  "so has the unit's CA": [
    'apart',
    ({ e2 }) => (certificate(e2, 'ca.pem').notAfter = 0),
    'error e2: A CA has expired → run renew-ca',
  ],
  "so has the API server's certificate for it": [
    'apart',
    ({ cp1 }) => (certificate(cp1, 'node-cp1.pem').notAfter = 0),
    'error cp1: Certificates have expired → run renew-certs',
  ],
}
