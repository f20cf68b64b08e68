apiVersion: kubeadm.k8s.io/v1beta4
kind: InitConfiguration
bootstrapTokens:
  - token: '@TOKEN@'
localAPIEndpoint:
  advertiseAddress: '@IP@'
  bindPort: 6443
nodeRegistration:
  name: '@HOST@'
  criSocket: unix:///var/run/containerd/containerd.sock
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
clusterName: cluster.local
kubernetesVersion: v@K8S@
# Each host's copy names that host. The cluster is made from the first one's.
controlPlaneEndpoint: '@IP@:6443'
certificatesDir: /etc/kubernetes/ssl
etcd:
  external:
    endpoints:
      - https://@NET@.11:2379
      - https://@NET@.12:2379
      - https://@NET@.13:2379
    caFile: /etc/ssl/etcd/ssl/ca.pem
    certFile: /etc/ssl/etcd/ssl/node-@HOST@.pem
    keyFile: /etc/ssl/etcd/ssl/node-@HOST@-key.pem
networking:
  dnsDomain: cluster.local
  serviceSubnet: 10.233.0.0/18
  podSubnet: 10.233.64.0/18
apiServer:
  extraArgs:
    - name: bind-address
      value: '::'
  certSANs:
    - kubernetes
    - kubernetes.default
    - kubernetes.default.svc
    - kubernetes.default.svc.cluster.local
    - 10.233.0.1
    - localhost
    - 127.0.0.1
    - '::1'
    - cp1
    - cp2
    - cp3
    - lb-apiserver.kubernetes.local
    - '@NET@.11'
    - '@NET@.12'
    - '@NET@.13'
controllerManager:
  extraArgs:
    - name: bind-address
      value: '::'
scheduler:
  extraArgs:
    - name: bind-address
      value: '::'
