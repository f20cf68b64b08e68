import { defaulted, defineSpec, defineStep, flag, listOf, optional, text, type ArgsOf } from '#protocol/spec.ts'
import { fresh_kubelet_config, fresh_manifests, ignore_preflight_errors, rejoin } from '../arguments.ts'
import type { ClusterView, EndpointUsers } from '../model.ts'

const destroy_cluster = optional(
  text,
  "At least the first 8 digits of the cluster CA's SHA-256 fingerprint, to uninstall the whole cluster.",
)

export const resetPreflight = defineSpec({
  name: 'reset_preflight',
  formerName: 'check_reset',
  about: 'Fails unless the node can be reset safely and can join again. It also says whether a reset is still needed.',
  args: {
    rejoin,
    again: defaulted(flag, false, 'Reset a healthy node that has been reset before.'),
    targets: defaulted(listOf(text), [], 'The names of all the nodes that this run resets.'),
    destroy_cluster,
    ignore_preflight_errors,
    fresh_manifests,
    fresh_kubelet_config,
    allow_cluster_api: defaulted(flag, false, 'Reset a machine of Cluster API, which may delete it meanwhile.'),
  },
  returns: {
    todo: '`reset`, `verify` for a node that has joined again but has not been verified, or `nothing`.',
    name: 'The name of the Node.',
    control_plane: 'Whether it is a control plane, or was one before its reset began.',
    corrupt: 'Whether its etcd member has raised the alarm CORRUPT, so that the API takes no writes.',
  },
})

export const judgeReset = defineStep<ArgsOf<typeof resetPreflight> & Partial<EndpointUsers> & { view?: ClusterView }>(
  'judge_reset',
)
