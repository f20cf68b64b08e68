import { defaulted, defineSpec, optional, type Spec } from './spec.ts'
import { argType, flag, integer, listOf, oneOf, text, toFlag } from './types.ts'

const copyName = argType('a name of letters, digits, dots and dashes', (value) =>
  /^\w[\w.-]*$/.test(String(value)) ? String(value) : undefined,
)

export const nodeInfo = defineSpec({
  name: 'node_info',
  about: 'Finds out from its files what the host is in its cluster, and sets the fact `kubeadm_node`.',
  args: {},
  returns: {
    'kubeadm_node.name': 'The name that the node is registered under.',
    'kubeadm_node.joined': 'Whether kubelet has a kubeconfig.',
    'kubeadm_node.control_plane': 'Whether it has an API server manifest.',
    'kubeadm_node.local_etcd': 'Whether it has an etcd manifest.',
    'kubeadm_node.roles': 'Any of control-plane, etcd, worker and balancer. etcd may be a static pod or a unit.',
    'kubeadm_node.serves_others':
      'Whether it is a control plane or an etcd host, or has a VIP or a balancer that other hosts can use.',
    'kubeadm_node.advertise_address': "The API server's address, on a control plane.",
    'kubeadm_node.static_pods': 'The names of its static pods.',
    'kubeadm_node.kubelet_dir': "kubelet's root folder.",
    'kubeadm_node.cri_socket': "The path of the container runtime's socket.",
  },
})

export const checkManifests = defineSpec({
  name: 'check_manifests',
  about: 'Fails if two files define the same static pod, as a backup left among the manifests does.',
  args: {},
})

export const staticPods = defineSpec({
  name: 'static_pods',
  about:
    'Makes static pods run as their files say, and waits until they are healthy. It restarts a pod that has ended or ' +
    'is older than its certificates or kubeconfig. After a changed manifest it waits for kubelet. An etcd that is a ' +
    'systemd unit is treated like its pod. It needs no API.',
  args: {
    components: optional(
      listOf(text),
      "The pods' names. By default, those of the control plane, and any other that is older than a credential which it mounts.",
    ),
    restart: defaulted(flag, false, 'Restart them even if they run as their files say.'),
    healthy: defaulted(flag, true, 'Wait for health too. Turn it off while etcd cannot have quorum yet.'),
    timeout: defaulted(integer, 240, 'Seconds to wait for each.'),
  },
  returns: { differences: 'For each pod that differed from its files, how.' },
})

export const verifyLogs = defineSpec({
  name: 'verify_logs',
  about: "Proves that this control plane's API server can fetch pod logs from the nodes. A worker skips it.",
  args: {
    node: optional(text, 'The one node to try. By default, every Ready node that runs a pod.'),
    timeout: defaulted(integer, 90, 'Seconds to keep trying.'),
  },
})

export const etcdCopy = defineSpec({
  name: 'etcd_copy',
  about:
    "Copies this member's data to /var/lib/nodemend/etcd: a snapshot if the member answers, or else its folder, " +
    'with the member stopped meanwhile. The plan says which, and a snapshot that fails stops nothing. A host without ' +
    'a member skips it.',
  args: {
    name: optional(copyName, "By default, the run's id. A copy of that name that exists is kept."),
    method: optional(oneOf('snapshot', 'offline'), 'Use this one, whether the member answers or not.'),
  },
  returns: { path: 'Where the copy is.', method: 'How it was made, if this task made it.' },
})

export const etcdQuorum = defineSpec({
  name: 'etcd_quorum',
  about:
    'Waits until every etcd member is healthy. With `without_this_member` it is the gate before a host is taken ' +
    'down, and refuses if it cannot tell. A host with neither a member nor an API server skips it.',
  args: {
    without_this_member: defaulted(
      flag,
      false,
      'Fail at once unless every other member is healthy, and those are enough for a quorum.',
    ),
    allow_downtime: defaulted(flag, false, 'Pass the gate with one or two members, which cannot spare any.'),
    timeout: defaulted(integer, 120, 'Seconds to wait.'),
  },
  guard: (given) => ({ before: toFlag(given.without_this_member) }),
})

export const specs: Spec[] = [nodeInfo, checkManifests, staticPods, verifyLogs, etcdCopy, etcdQuorum]
