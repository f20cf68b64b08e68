// The names that tell a typing error from a setting that a version has dropped. Only a component's log says which it lacks.

const words = (text: string) => text.trim().split(/\s+/)

const SERVING =
  'bind-address secure-port feature-gates profiling tls-cert-file tls-private-key-file tls-cipher-suites tls-min-version client-ca-file requestheader-client-ca-file'
const CLIENT = 'kubeconfig authentication-kubeconfig authorization-kubeconfig leader-elect'

/** Those that kubeadm writes, and those that guides to hardening add. */
export const KNOWN_FLAGS: Record<string, string[]> = {
  'kube-apiserver': words(`${SERVING}
    advertise-address allow-privileged anonymous-auth api-audiences authorization-mode authorization-config
    authentication-config admission-control-config-file enable-admission-plugins disable-admission-plugins
    enable-bootstrap-token-auth encryption-provider-config audit-policy-file audit-log-path audit-log-maxage
    audit-log-maxbackup audit-log-maxsize audit-webhook-config-file etcd-cafile etcd-certfile etcd-keyfile etcd-servers
    etcd-prefix kubelet-certificate-authority kubelet-client-certificate kubelet-client-key
    kubelet-preferred-address-types oidc-ca-file oidc-client-id oidc-issuer-url oidc-groups-claim oidc-username-claim
    proxy-client-cert-file proxy-client-key-file requestheader-allowed-names requestheader-extra-headers-prefix
    requestheader-group-headers requestheader-username-headers runtime-config service-account-issuer
    service-account-key-file service-account-lookup service-account-signing-key-file service-cluster-ip-range
    service-node-port-range`),
  'kube-controller-manager': words(`${SERVING} ${CLIENT}
    allocate-node-cidrs cluster-cidr cluster-name cluster-signing-cert-file cluster-signing-key-file
    cluster-signing-duration controllers node-cidr-mask-size root-ca-file service-account-private-key-file
    service-cluster-ip-range terminated-pod-gc-threshold use-service-account-credentials`),
  'kube-scheduler': words(`${SERVING} ${CLIENT} config`),
  etcd: words(`
    name data-dir wal-dir advertise-client-urls initial-advertise-peer-urls initial-cluster initial-cluster-state
    listen-client-urls listen-peer-urls listen-metrics-urls cert-file key-file trusted-ca-file client-cert-auth
    peer-cert-file peer-key-file peer-trusted-ca-file peer-client-cert-auth cipher-suites snapshot-count
    quota-backend-bytes heartbeat-interval election-timeout auto-compaction-mode auto-compaction-retention
    watch-progress-notify-interval`),
}

export const RENAMED_FLAGS: Record<string, string> = { 'service-account-api-audiences': 'api-audiences' }

/** What they did is gone, or is always done, so nothing is open without them. */
export const RETIRED_FLAGS = words(`
  port address insecure-port insecure-bind-address basic-auth-file kubelet-https ssh-keyfile cloud-config log-dir
  log-file pod-eviction-timeout`)

/** Without such a flag a component may start, and then protect less or use other data. */
export const GUARDING_FLAG = /encrypt|audit|auth|admi|oidc|token|tls|cert|key|ca-?file|crl|cipher|etcd|data|dir$|policy/

/** Those that are off unless they are named, and the most used of the others. */
export const KNOWN_PLUGINS = words(`
  AlwaysPullImages DenyServiceExternalIPs EventRateLimit ExtendedResourceToleration ImagePolicyWebhook
  LimitPodHardAntiAffinityTopology LimitRanger MutatingAdmissionWebhook NamespaceAutoProvision NamespaceExists
  NamespaceLifecycle NodeRestriction OwnerReferencesPermissionEnforcement PodNodeSelector PodSecurity
  PodTolerationRestriction ResourceQuota ServiceAccount ValidatingAdmissionPolicy ValidatingAdmissionWebhook`)
