import { stopsKubelet } from '../../test/support/sample-config-faults.ts'

export const cases = {
  'a person must choose': [
    (nodes) => stopsKubelet(nodes, 'kubelet-settings', { isCurable: false }),
    'error kubelet-settings w1',
  ],
}
