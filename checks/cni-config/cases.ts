import { inRuntime } from '../../test/support/sample-config-faults.ts'

export const cases = {
  'a broken file is no conflict': [
    ({ w1 }) => (
      inRuntime(w1, 'cni-config', { isCurable: false }),
      (w1.cni.files = [{ name: '10-a.conflist', subnets: [] }])
    ),
    'error cni-config w1',
  ],
  'no file, on a Node that waits for one': [
    ({ w1, cp1 }) => (
      inRuntime(w1, 'cni-config', { subject: 'none', severity: 'note', isCurable: false }),
      (cp1.cluster.nodes[3].notReady = 'cni plugin not initialized')
    ),
    'error cni-config w1',
  ],
  'and on one that is Ready': [
    ({ w1 }) => inRuntime(w1, 'cni-config', { subject: 'none', severity: 'note', isCurable: false }),
  ],
}
