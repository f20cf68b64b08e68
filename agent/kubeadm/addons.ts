// The URL paths of what kubeadm installs in a cluster.

export const KUBE_PROXY = '/apis/apps/v1/namespaces/kube-system/daemonsets/kube-proxy'
export const KUBE_PROXY_CONFIG = '/api/v1/namespaces/kube-system/configmaps/kube-proxy'
export const CLUSTER_INFO = '/api/v1/namespaces/kube-public/configmaps/cluster-info'
export const CORE_DNS = '/apis/apps/v1/namespaces/kube-system/deployments/coredns'
