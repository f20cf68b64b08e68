import { defaulted, defineSpec, flag, listOf, optional, text } from '#protocol/spec.ts'

export const cniConflict = defineSpec({
  name: 'cni_conflict',
  about:
    'Removes the files in /etc/cni/net.d that take precedence over the intended one, and keeps copies for a ' +
    "rollback. It deletes bridges and allocated addresses outside the node's pod range, and restarts the runtime " +
    'and kubelet. It fails if it cannot tell which file is intended.',
  args: {
    keep: optional(text, 'The name of the intended file.'),
    cnis: optional(listOf(text), 'The CNIs that the cluster runs.'),
    pod_ranges: optional(listOf(text), "The node's pod ranges."),
    preflight: defaulted(flag, false, 'Only check that the intended file is clear.'),
  },
  returns: { uids: 'The UIDs of the pods on wrong addresses.' },
})
