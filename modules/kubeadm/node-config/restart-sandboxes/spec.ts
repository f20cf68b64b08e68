import { defaulted, defineSpec, flag, oneOf, required } from '#protocol/spec.ts'

export const restartSandboxes = defineSpec({
  name: 'restart_sandboxes',
  about:
    'Restarts in place, one after another, the pods whose sandbox was made with a setting that has been corrected ' +
    'since. The pods keep their names and volumes. It needs no API.',
  args: {
    made_with: required(
      oneOf('cgroup-driver', 'resolv-conf'),
      "Either every pod with another cgroup driver than containerd's, or CoreDNS with a resolv.conf that it cannot use.",
    ),
    allow_downtime: defaulted(flag, false, 'Restart a healthy member of etcd although the others are no quorum.'),
  },
})
