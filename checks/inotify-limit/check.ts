import { defineCheck, PART } from '#controller/doctor/check.ts'
import { LIMITS } from '#protocol/shortage.ts'
import { nearLimits } from '../shared/host/near-limits.ts'
import { sharedRepairs } from '../shared/repairs.ts'

const breaks = [PART.kubelet, PART.readiness, PART.runtime, 'kube-proxy']

export default defineCheck({
  id: 'inotify-limit',
  finds: 'inotify instances or watches that are used up, and the programs that hold them',
  before: ['node-prereqs'],
  explains: [
    {
      sample: 'Failed to start cAdvisor: inotify_init: too many open files',
      pattern: /inotify_(?:init|add_watch)|fsnotify watcher|too many open files/i,
      cause: 'root has used up its inotify instances or watches',
    },
  ],
  repairs: sharedRepairs('prepare-node'),
  needs: ['limits'],
  evaluate: (node) =>
    nearLimits(node, {
      [LIMITS.instances]: {
        noun: 'inotify instances',
        symptoms: ['kubelet, kube-proxy and `kubectl logs -f` fail with "too many open files"'],
        breaks,
      },
      [LIMITS.watches]: {
        noun: 'inotify watches',
        symptoms: ['kubelet fails with "no space left on device", though the disk has room'],
        breaks,
      },
    }),
})
