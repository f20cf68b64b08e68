import { fixes, stopsKubelet } from '../../test/support/sample-config-faults.ts'

export const cases = {
  'it is that Node': [
    (nodes) => stopsKubelet(nodes, 'host-renamed', { subject: 'w1' }),
    fixes('host-renamed', 'fix-kubelet'),
  ],
  'it has the certificate of another': [
    (nodes) => stopsKubelet(nodes, 'host-renamed', { subject: 'cp2' }),
    'error host-renamed w1',
  ],
}
