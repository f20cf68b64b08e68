import { defaulted, defineSpec, flag, listOf, optional, required, text } from '#protocol/spec.ts'

export const recreatePods = defineSpec({
  name: 'recreate_pods',
  about:
    'Deletes pods of a DaemonSet, Deployment or StatefulSet, and waits until as many are ready as before. Any other pod is left, with a warning.',
  args: {
    node: required(text, 'The node that they run on.'),
    uids: required(listOf(text), 'Their UIDs.'),
    network: optional(flag, 'If true, only those of kube-proxy and the CNI. If false, only the others.'),
    delete_emptydir_data: defaulted(flag, false, 'Also those with an emptyDir volume, whose data is lost.'),
  },
  cluster: true,
})
