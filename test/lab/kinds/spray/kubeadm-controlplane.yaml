apiVersion: kubeadm.k8s.io/v1beta4
kind: JoinConfiguration
discovery:
  bootstrapToken:
    apiServerEndpoint: '@ENDPOINT@'
    token: '@TOKEN@'
    unsafeSkipCAVerification: true
controlPlane:
  certificateKey: '@KEY@'
  localAPIEndpoint:
    advertiseAddress: '@IP@'
    bindPort: 6443
nodeRegistration:
  name: '@HOST@'
  criSocket: unix:///var/run/containerd/containerd.sock
