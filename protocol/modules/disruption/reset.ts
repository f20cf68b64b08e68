import { defaulted, defineSpec, optional, required } from '../spec.ts'
import { flag, listOf, text } from '../types.ts'

const destroy_cluster = optional(
  text,
  "At least the first 8 digits of the cluster CA's SHA-256 fingerprint, to uninstall the whole cluster.",
)
const ignore_preflight_errors = defaulted(listOf(text), [], 'Checks of `kubeadm join` to pass over.')
const rejoin = defaulted(flag, true, 'Whether the node is to join again.')
const fresh_manifests = optional(
  flag,
  "Have kubeadm write the control plane's manifests afresh, without the node's edits.",
)
const fresh_kubelet_config = optional(flag, "Give kubelet the cluster's config.yaml, without the node's edits.")

export const checkReset = defineSpec({
  name: 'check_reset',
  about: 'Says what a reset has left to do on this node, and fails unless that is safe and the node can join again.',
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
    todo: '`reset`, `verify` for a node that has joined again and was not yet seen to work, or `nothing`.',
    name: 'The name of the Node.',
    control_plane: 'Whether it is a control plane, or was one before its reset began.',
    corrupt: 'Whether its etcd member has raised the alarm CORRUPT, so that the API takes no writes.',
  },
})

export const saveNode = defineSpec({
  name: 'save_node',
  about:
    "Saves in /var/lib/nodemend/notes/reset what a rejoin restores: the Node's labels, taints, annotations, pod " +
    "range and cordon, kubelet's settings and files, the keys and the static pods. The steps of a reset that follow need it.",
  args: {
    offline: defaulted(flag, false, 'Save only what is on the host, without asking the API.'),
    rejoin,
    fresh_manifests,
    fresh_kubelet_config,
  },
})

export const pullImages = defineSpec({
  name: 'pull_images',
  about: "Pulls the images that a control plane's join would pull, while the node is still whole.",
  args: { ignore_preflight_errors },
})

export const leaveEtcd = defineSpec({
  name: 'leave_etcd',
  about:
    "Has another control plane take a snapshot, remove this node's etcd member and disarm its CORRUPT alarm. " +
    'An external etcd is only checked.',
  args: {},
})

export const kubeadmReset = defineSpec({
  name: 'kubeadm_reset',
  about:
    "Stops kubelet and the pods, unmounts their volumes, proves that no mount remains below kubelet's folder, and " +
    'only then runs `kubeadm reset`. A busy mount stops it.',
  args: {},
})

export const cleanNetwork = defineSpec({
  name: 'clean_network',
  about:
    'Removes what Kubernetes and the known CNIs leave on a node that was reset: their files, links, and iptables, ' +
    'nftables, ipset and IPVS entries. What belongs to other software stays.',
  args: { cni_files: defaulted(listOf(text), [], "More files in /etc/cni/net.d that are the cluster's.") },
})

export const deleteNode = defineSpec({
  name: 'delete_node',
  about: 'Deletes a Node object.',
  args: { node: required(text, 'Its name.') },
  cluster: true,
})

export const kubeadmJoin = defineSpec({
  name: 'kubeadm_join',
  about:
    'Registers the Node as `save_node` found it, and joins the host in its former role. The token lasts until the ' +
    'enclosing block ends, and at most 15 minutes.',
  args: { ignore_preflight_errors },
})

export const finishReset = defineSpec({
  name: 'finish_reset',
  about: 'Records that the reset is over, so that another run leaves the node alone, and drops the saved keys.',
  args: { keep_keys: defaulted(flag, false, 'Keep the keys, without which a copy of etcd restores no cluster.') },
})

const goneHost = {
  node: optional(text, "The name of the host's Node, where the host's own name and address do not tell."),
  targets: defaulted(listOf(text), [], 'The inventory names of all the hosts that this run removes.'),
  allow_downtime: defaulted(flag, false, "Go on although another host's way to the API leads to this one alone."),
  allow_cluster_api: defaulted(flag, false, 'Remove a machine of Cluster API.'),
}

export const checkGoneHost = defineSpec({
  name: 'check_gone_host',
  about:
    'Finds the Node and the etcd member of a host that is gone for good. It fails if the host, its kubelet or its ' +
    'member still answers, or if etcd cannot spare the member.',
  args: goneHost,
  returns: {
    todo: '`remove`, or `nothing` if the cluster has neither.',
  },
})

export const removeGoneHost = defineSpec({
  name: 'remove_gone_host',
  about:
    "Makes the checks of `check_gone_host`. Then it has a control plane take a snapshot of etcd, remove the host's " +
    'member and delete its Node.',
  args: goneHost,
})
