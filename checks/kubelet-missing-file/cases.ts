import { stopsKubelet } from '../../test/support/sample-config-faults.ts'

export const cases = {
  'a person must choose': [
    (nodes) => stopsKubelet(nodes, 'kubelet-missing-file', { isCurable: false }),
    'error kubelet-missing-file w1',
  ],
}
