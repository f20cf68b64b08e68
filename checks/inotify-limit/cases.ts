import { crashKubelet } from '../../test/support/sample-machine.ts'

const instances = (used, refusal) => [{ setting: 'fs.inotify.max_user_instances', used, max: 128, refusal }]

export const cases = {
  'some are left': [({ w1 }) => (w1.limits = instances(100))],
  'few are': [({ w1 }) => (w1.limits = instances(120)), 'warning inotify-limit w1 run prepare-node --limit w1'],
  'too few for kubelet, which has given its own back': [
    ({ w1 }) => ((w1.limits = instances(124, 'inotify_init: too many open files')), crashKubelet(w1)),
    'error inotify-limit w1 run prepare-node --limit w1',
  ],
}
