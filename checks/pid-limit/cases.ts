import { crashKubelet } from '../../test/support/sample-machine.ts'

const pids = (used, max, threshold) => [{ setting: 'kernel.pid_max', used, max, threshold }]

export const cases = {
  'an old default': [({ w1 }) => (w1.limits = pids(32_700, 32_768)), 'error pid-limit w1 run prepare-node --limit w1'],
  'the highest that there is': [({ w1 }) => (w1.limits = pids(4e6, 2 ** 22)), 'warning pid-limit w1'],
  "kubelet's threshold": [
    ({ w1 }) => (w1.limits = pids(28_000, 32_768, { amount: 6000, setting: 'pid.available<6000' })),
    'error pid-limit w1 run prepare-node --limit w1',
  ],
  "a unit's own explains that it is down": [
    ({ w1 }) => ((w1.limits = [{ setting: 'TasksMax', unit: 'kubelet', used: 4, max: 4 }]), crashKubelet(w1)),
    'error pid-limit w1 run prepare-node --limit w1',
  ],
}
