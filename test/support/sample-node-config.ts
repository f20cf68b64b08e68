// The configuration of a worker that kubeadm 1.34 has joined, with containerd 1.6.

export const KC = '/var/lib/kubelet/config.yaml'
export const CT = '/etc/containerd/config.toml'
export const FLAGS = '/var/lib/kubelet/kubeadm-flags.env'
export const DROP_IN = '/etc/systemd/system/kubelet.service.d/10-kubeadm.conf'
export const PROGRAM = { content: '\x7fELF', mode: 0o755 }

export const WORKER = {
  [KC]: `apiVersion: kubelet.config.k8s.io/v1beta1
authentication:
  webhook:
    enabled: true
  x509:
    clientCAFile: /etc/kubernetes/pki/ca.crt
cgroupDriver: cgroupfs
clusterDNS:
- 10.96.0.10
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
featureGates:
  KubeletInUserNamespace: true
fileCheckFrequency: 0s
httpCheckFrequency: 0s
kind: KubeletConfiguration
rotateCertificates: true
staticPodPath: /etc/kubernetes/manifests
syncFrequency: 0s
volumeStatsAggPeriod: 0s
`,
  [CT]: `version = 2
# The registry is out of reach.
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = "registry.k8s.io/pause:3.10"
[plugins."io.containerd.grpc.v1.cri".cni]
  bin_dir = "/usr/lib/cni"
`,
  [FLAGS]: 'KUBELET_KUBEADM_ARGS="--node-ip=192.0.2.21"\n',
  [DROP_IN]: `[Service]
Environment="KUBELET_KUBECONFIG_ARGS=--bootstrap-kubeconfig=/etc/kubernetes/bootstrap-kubelet.conf --kubeconfig=/etc/kubernetes/kubelet.conf"
Environment="KUBELET_CONFIG_ARGS=--config=/var/lib/kubelet/config.yaml"
EnvironmentFile=-/var/lib/kubelet/kubeadm-flags.env
EnvironmentFile=-/etc/default/kubelet
ExecStart=
ExecStart=/usr/bin/kubelet $KUBELET_KUBECONFIG_ARGS $KUBELET_CONFIG_ARGS $KUBELET_KUBEADM_ARGS $KUBELET_EXTRA_ARGS
`,
  '/etc/systemd/system/kubelet.service': '[Service]\nExecStart=/usr/bin/kubelet\n',
  '/etc/kubernetes/kubelet.conf': 'clusters: []\n',
  '/etc/hostname': 'w1\n',
  '/etc/resolv.conf': 'nameserver 192.0.2.1\n',
  '/etc/cni/net.d/10-a.conflist': '{"name":"a","plugins":[{"type":"bridge"}]}\n',
  '/usr/bin/kubelet': PROGRAM,
  '/usr/bin/runc': PROGRAM,
  '/usr/lib/cni/bridge': PROGRAM,
  '/usr/lib/cni/loopback': PROGRAM,
}

/** A file that is given as undefined is gone. */
export const workerWith = (files) =>
  Object.fromEntries(Object.entries({ ...WORKER, ...files }).filter(([, each]) => each !== undefined))
