import type { CheckId } from './finding.ts'

/** An error that operators meet, and what can bring it about. */
export interface KnownError {
  /** A typical line. */
  sample: string
  pattern: RegExp
  /** The likeliest first. */
  causes: Partial<Record<CheckId, string>>
}

/** A long text is searched in overlapping pieces, so that no pattern has a whole log to backtrack over. */
const PIECE = 1000

export const KNOWN_ERRORS: KnownError[] = [
  {
    sample: 'proxyconnect tcp: dial tcp 192.0.2.1:3128: connect: connection refused',
    pattern: /proxyconnect|:10250\/.*(?:Forbidden|Service Unavailable|Bad Gateway)/i,
    causes: { 'proxy-env': '`kubeadm init` copied a proxy from its shell into the control plane' },
  },
  {
    sample: 'dial tcp 10.96.0.1:443: i/o timeout',
    pattern:
      /(?:\.0\.1|::1\]):443\b.*(?:timeout|refused|no route|unreachable|deadline)|Failed to create SubnetManager/i,
    causes: {
      'proxy-env': 'kube-proxy reaches the API through a proxy, so it has set up no Service',
      'stale-address': "kube-proxy's ConfigMap names an old address",
      'stale-token': "kube-proxy's token is from an old key",
      'cni-conflict': "the pod's address is outside the pod range",
      'node-prereqs': 'forwarding or br_netfilter is off',
    },
  },
  {
    sample: 'Failed to retrieve node info: Unauthorized',
    pattern: /Unauthorized|invalid bearer token|asked for the client to provide credentials|must be logged in/i,
    causes: {
      'stale-token': 'the token is from an old service-account key',
      'pki-mismatch': 'the control planes have different keys',
      'cert-expiry': 'the client certificate has expired',
    },
  },
  {
    sample: 'x509: certificate has expired or is not yet valid',
    pattern: /certificate has expired|not yet valid|client certificate.* is expired|tls: expired certificate/i,
    causes: {
      'cert-expiry': 'a certificate has expired',
      'pending-restart': 'it was renewed, but the process still has the old one',
      'node-prereqs': 'a clock is off',
    },
  },
  {
    sample: 'x509: certificate is valid for 10.96.0.1, 192.0.2.11, not 192.0.2.50',
    pattern: /certificate is valid for|doesn't contain any IP SANs|not valid for any names/i,
    causes: {
      'stale-address': "the node's address has changed",
      'cert-san': 'the certificate lacks the name that clients use',
    },
  },
  {
    sample: 'x509: certificate signed by unknown authority',
    pattern: /unknown authority|verification error|private key does not match|tls: bad certificate/i,
    causes: {
      'pki-mismatch': 'a second `kubeadm init` made new CAs, or files of two clusters were mixed',
      'pending-restart': 'a process still has the old files',
    },
  },
  {
    sample: 'failed calling webhook "validate.nginx.ingress.kubernetes.io"',
    pattern: /failed calling (?:admission )?webhook/i,
    causes: {
      webhook: 'the webhook has no pod, or a certificate that does not fit',
      'proxy-env': 'the API server calls `*.svc` through a proxy',
      'cni-conflict': "the webhook's pod has an address that the control plane cannot reach",
    },
  },
  {
    sample: 'The connection to the server 192.0.2.11:6443 was refused',
    pattern:
      /connection to the server .* was refused|Unable to connect to the server|:6443\b.*(?:refused|no route|timeout)/i,
    causes: {
      'stale-address': "the control plane's address has changed",
      'cert-expiry': "the API server cannot use etcd's expired certificates",
      'node-prereqs': 'kubelet or the runtime is down',
      'etcd-members': 'etcd is down, or has no quorum',
      'control-plane-health': 'the API server fails for a reason of its own',
    },
  },
  {
    sample: 'listen tcp 192.0.2.11:2380: bind: cannot assign requested address',
    pattern: /cannot assign requested address|node IP.* not found in the host/i,
    causes: { 'stale-address': "the node's address has changed" },
  },
  {
    sample: 'error dialing backend: dial tcp 192.0.2.21:10250: connect: no route to host',
    pattern: /error dialing backend|:10250\b.*(?:refused|no route|timeout)/i,
    causes: {
      'stale-address': 'the Node has an old address',
      'node-prereqs': 'kubelet is down',
      'proxy-env': 'the API server reaches kubelets through a proxy',
    },
  },
  {
    sample: 'failed to set bridge addr: "cni0" already has an IP address different from 10.244.1.1/24',
    pattern: /already has an IP address different|\b10\.88\.\d+\.\d+|failed to set ?up network for sandbox/i,
    causes: { 'cni-conflict': "another file in net.d wins, or once did, such as containerd's default" },
  },
  {
    sample: 'nsenter: cannot open /hostproc/1/ns/cgroup: No such file or directory',
    pattern: /\/ns\/cgroup/,
    causes: { 'kernel-pending': 'the running kernel is too old for Cilium' },
  },
  {
    sample: 'leaderelection lost',
    pattern: /leader ?election lost|failed to (?:renew|update) (?:lease|lock)|error retrieving resource lock/i,
    causes: {
      'control-plane-health': 'the API server or etcd is too slow',
      'etcd-members': 'etcd keeps losing its quorum',
      'proxy-env': 'the component reaches the API through a proxy',
    },
  },
  {
    sample: 'etcdserver: request timed out',
    pattern: /etcdserver:|etcd cluster is not healthy|cluster ID mismatch/i,
    causes: {
      'etcd-members': 'a member is dead or has an old peer URL, or an alarm is raised',
      'control-plane-health': 'etcd is too slow',
      'node-prereqs': 'its disk is full',
    },
  },
  {
    sample: 'static Pod hash for component kube-apiserver on Node cp1 did not change after 5m0s',
    pattern: /static Pod hash/i,
    causes: {
      'stray-manifest': 'kubelet runs a backup of the manifest',
      'pending-restart': 'the process differs from its manifest',
    },
  },
  {
    sample: 'Kubelet stopped posting node status',
    pattern:
      /stopped posting node status|NotReady|swap on is not supported|cgroup driver|sandbox changed|DiskPressure|no space left|br_netfilter|bridge-nf-call|ip_forward/i,
    causes: {
      'node-prereqs': 'kubelet or the runtime is down, or lacks what it needs',
      'cert-expiry': "kubelet's client certificate has expired",
      'stale-address': 'kubelet seeks the API at an old address',
      'control-plane-health': 'the node cannot reach the API',
    },
  },
  {
    sample: '0/3 nodes are available: 1 node(s) were unschedulable',
    pattern:
      /were unschedulable|SchedulingDisabled|holds the cluster's lock|has held this host|waiting for the last task of run/i,
    causes: { 'left-behind': 'a run that was stopped or killed has left a cordon or a lock' },
  },
]

/** The known errors that the text holds, however a terminal has wrapped it. */
export function recognise(text: string): KnownError[] {
  const flat = text.replace(/\s+/g, ' ').trim()
  const pieces = Array.from({ length: Math.ceil(flat.length / PIECE) }, (_, index) =>
    flat.slice(index * PIECE, (index + 2) * PIECE),
  )
  return KNOWN_ERRORS.filter(({ pattern }) => pieces.some((piece) => pattern.test(piece)))
}

export function causesOf(errors: KnownError[]): [CheckId, string][] {
  return errors.flatMap(({ causes }) => Object.entries(causes) as [CheckId, string][])
}
