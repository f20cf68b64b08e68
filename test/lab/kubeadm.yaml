apiVersion: kubeadm.k8s.io/@API@
kind: InitConfiguration
bootstrapTokens: [{ token: '@TOKEN@' }]
nodeRegistration: { imagePullPolicy: Never, ignorePreflightErrors: [SystemVerification, FileExisting-crictl] }
---
apiVersion: kubeadm.k8s.io/@API@
kind: ClusterConfiguration
kubernetesVersion: v@K8S@
controlPlaneEndpoint: '@ENDPOINT@'
etcd: { local: { imageTag: 3.5.16-0 } }
networking: { podSubnet: 10.244.0.0/16 }
---
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
cgroupDriver: cgroupfs
# Lets kubelet carry on when it may not lower its OOM score or raise its limits.
featureGates: { KubeletInUserNamespace: true }
imageGCHighThresholdPercent: 100
evictionHard: { nodefs.available: 0%, nodefs.inodesFree: 0%, imagefs.available: 0% }
---
apiVersion: kubeproxy.config.k8s.io/v1alpha1
kind: KubeProxyConfiguration
# Leaves the machine-wide conntrack settings alone.
conntrack: { maxPerCore: 0, tcpEstablishedTimeout: 0s, tcpCloseWaitTimeout: 0s }
