// The errors that more than one check explains.

export const SERVICE_TIMEOUT = {
  sample: 'dial tcp 10.96.0.1:443: i/o timeout',
  pattern: /(?:\.0\.1|::1\]):443\b.*(?:timeout|refused|no route|unreachable|deadline)|Failed to create SubnetManager/i,
}

export const UNAUTHORIZED = {
  sample: 'Failed to retrieve node info: Unauthorized',
  pattern: /Unauthorized|invalid bearer token|asked for the client to provide credentials|must be logged in/i,
}

export const EXPIRED = {
  sample: 'x509: certificate has expired or is not yet valid',
  pattern: /certificate has expired|not yet valid|client certificate.* is expired|tls: expired certificate/i,
}

export const WRONG_NAME = {
  sample: 'x509: certificate is valid for 10.96.0.1, 192.0.2.11, not 192.0.2.50',
  pattern: /certificate is valid for|doesn't contain any IP SANs|not valid for any names/i,
}

export const UNKNOWN_AUTHORITY = {
  sample: 'x509: certificate signed by unknown authority',
  pattern: /unknown authority|verification error|private key does not match|tls: bad certificate/i,
}

export const WEBHOOK_FAILED = {
  sample: 'failed calling webhook "validate.nginx.ingress.kubernetes.io"',
  pattern: /failed calling (?:admission )?webhook/i,
}

export const API_REFUSED = {
  sample: 'The connection to the server 192.0.2.11:6443 was refused',
  pattern:
    /connection to the server .* was refused|Unable to connect to the server|:6443\b.*(?:refused|no route|timeout)/i,
}

export const KUBELET_UNREACHABLE = {
  sample: 'error dialing backend: dial tcp 192.0.2.21:10250: connect: no route to host',
  pattern: /error dialing backend|:10250\b.*(?:refused|no route|timeout)/i,
}

export const LEASE_LOST = {
  sample: 'leaderelection lost',
  pattern: /leader ?election lost|failed to (?:renew|update) (?:lease|lock)|error retrieving resource lock/i,
}

export const ETCD_TIMEOUT = {
  sample: 'etcdserver: request timed out',
  pattern: /etcdserver:|etcd cluster is not healthy|cluster ID mismatch/i,
}

export const POD_HASH = {
  sample: 'static Pod hash for component kube-apiserver on Node cp1 did not change after 5m0s',
  pattern: /static Pod hash/i,
}

export const NOT_READY = {
  sample: 'Kubelet stopped posting node status',
  pattern:
    /stopped posting node status|NotReady|swap on is not supported|cgroup driver|sandbox changed|DiskPressure|no space left|br_netfilter|bridge-nf-call|ip_forward/i,
}

export const DISCOVERY_FAILED = {
  sample: 'unable to retrieve the complete list of server APIs: metrics.k8s.io/v1beta1',
  pattern:
    /complete list of server APIs|couldn't get resource list for|Metrics API not available|NamespaceDeletionDiscoveryFailure/i,
}
