import { defaulted, defineSpec, optional, required, type Spec } from './spec.ts'
import { flag, listOf, text } from './types.ts'

export const quarantineManifests = defineSpec({
  name: 'quarantine_manifests',
  about:
    'Moves into the journal each file that defines the same static pod as another. `NAME.yaml` is the one that stays. kubelet is stopped until the block ends, so that it does not end the pod.',
  args: {},
  returns: { pods: 'The names of the pods that had a second manifest.' },
})

export const tokenKeys = defineSpec({
  name: 'token_keys',
  about:
    "Gives the ids of a control plane's service-account keys, and fails if it would reject the tokens that it signs.",
  args: {},
  returns: { accepted: 'The keys whose tokens the API server accepts.', signing: 'The keys that sign new tokens.' },
})

export const podsWithStaleTokens = defineSpec({
  name: 'pods_with_stale_tokens',
  about: "Finds this node's pods that have a service-account token from another key mounted.",
  args: { accepted: required(listOf(text), 'The ids of the current keys.') },
  returns: { uids: 'The UIDs of those pods.' },
})

export const reissueTokenSecrets = defineSpec({
  name: 'reissue_token_secrets',
  about:
    'Has a new token put into each service-account Secret whose token no current key signed. The Secret keeps its name.',
  args: {},
  returns: { secrets: 'Their names.' },
  cluster: true,
})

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

export const podNetworks = defineSpec({
  name: 'pod_networks',
  about: 'Finds out which CNI the cluster runs, and which pod ranges its nodes have.',
  args: {},
  returns: { cnis: 'The known CNIs that have a DaemonSet.', ranges: 'The pod ranges, by node name.' },
  cluster: true,
})

export const cniConflict = defineSpec({
  name: 'cni_conflict',
  about:
    "Moves into the journal the files that shadow the intended one in /etc/cni/net.d, deletes a bridge and address state outside the node's pod range, and restarts the runtime and kubelet. It fails if the intended file is not clear.",
  args: {
    keep: optional(text, 'The name of the intended file.'),
    cnis: optional(listOf(text), 'The CNIs that the cluster runs.'),
    pod_ranges: optional(listOf(text), "The node's pod ranges."),
    preflight: defaulted(flag, false, 'Only check that the intended file is clear.'),
  },
  returns: { uids: 'The UIDs of the pods on wrong addresses.' },
})

export const bypassWebhook = defineSpec({
  name: 'bypass_webhook',
  about: "Sets an admission webhook's failurePolicy to Ignore, and says what then passes unchecked.",
  args: { name: required(text, 'The name of a webhook configuration, or of one webhook in it.') },
  cluster: true,
})

export const specs: Spec[] = [
  quarantineManifests,
  tokenKeys,
  podsWithStaleTokens,
  reissueTokenSecrets,
  recreatePods,
  podNetworks,
  cniConflict,
  bypassWebhook,
]
