import { addDisk, crashKubelet } from '../../test/support/sample-machine.ts'

export const cases = {
  'it explains kubelet': [
    ({ w1 }) => (addDisk(w1, { readOnly: ['kubelet'] }), crashKubelet(w1)),
    'error read-only-disk w1',
  ],
  'only /etc/kubernetes': [
    ({ w1 }) => addDisk(w1, { holds: { configuration: '/etc/kubernetes' }, readOnly: ['configuration'] }),
    'warning read-only-disk w1',
  ],
}
