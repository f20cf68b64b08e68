- name: Wait until the control plane runs as its files say
  static_pods:

- name: Stop etcd and the API server, and keep them stopped
  static_pods: { components: [kube-apiserver, etcd], state: stopped }

- name: Start them again, before the other members are back
  static_pods: { components: [etcd, kube-apiserver], state: started, healthy: false }
