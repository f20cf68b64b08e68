import { certificate, server } from '../../test/support/sample-facts.ts'
import { PLANES, VIP } from '../../test/support/sample-layouts.ts'

const withoutName = (each, name) => (each.names = each.names.filter((other) => other !== name))

export const cases = {
  'a certificate lacks the endpoint': [
    ({ cp3 }) => withoutName(certificate(cp3, 'apiserver.crt'), 'api.example'),
    'error cert-san cp3 run add-cert-sans -e sans=api.example',
  ],
  'a wildcard covers the endpoint': [
    ({ cp3 }) => withoutName(certificate(cp3, 'apiserver.crt'), 'api.example').push('*.example'),
  ],
  "a certificate need not name another control plane's address": [
    ({ cp1 }) => cp1.cluster.servers.push(server('192.0.2.11', true)),
  ],
  'a peer certificate lacks its address': [
    ({ cp2 }) => withoutName(certificate(cp2, 'peer.crt'), '192.0.2.12'),
    'error cert-san cp2 run change-node-ip',
  ],
}

export const layoutCases = {
  "a unit's certificate lacks its address": [
    'spray',
    ({ cp2 }) => (certificate(cp2, 'member-cp2.pem').names = ['localhost']),
    'error cp2: The certificate of etcd lacks 192.0.2.12 → run change-node-ip',
  ],
  'the holder of the VIP needs it in its certificate too': [
    'vip',
    ({ cp1 }) => (cp1.held.push(VIP), (certificate(cp1, 'apiserver.crt').names = [PLANES.cp1])),
    `error cp1: The certificate of kube-apiserver lacks ${VIP} → run add-cert-sans -e sans=${VIP}`,
  ],
}
