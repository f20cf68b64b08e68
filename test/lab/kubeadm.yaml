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
