import { inKubelet } from '../../test/support/sample-config-faults.ts'

export const cases = {
  'it explains the pods that it names': [
    ({ cp2 }) => (
      inKubelet(cp2, 'static-pod-path', { subject: cp2.pods.map(({ name }) => name).join() }),
      (cp2.pods.at(-1).running = false)
    ),
    'error static-pod-path cp2 run fix-kubelet --limit cp2',
  ],
}
