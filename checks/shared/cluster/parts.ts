/** For `breaks`: what kubelet serves on its own port, which is logs, exec and metrics. */
export const KUBELET_SERVER = "kubelet's server"
