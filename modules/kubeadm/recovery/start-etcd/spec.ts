import { defaulted, defineSpec, flag, optional, text } from '#protocol/spec.ts'

export const startEtcd = defineSpec({
  name: 'start_etcd',
  about:
    "Starts the host's etcd member if it is held stopped or has ended, and kubelet if the control plane needs it. It " +
    "takes `force-new-cluster` out of the member's settings unless it is asked for. It does not wait.",
  args: {
    force_new_cluster: defaulted(
      flag,
      false,
      'Start a held member as the only one of its cluster, with every write in its log. This cannot be undone.',
    ),
    initial_cluster: optional(text, 'For a member without data, the cluster to join, as etcd_member gives it.'),
  },
})
