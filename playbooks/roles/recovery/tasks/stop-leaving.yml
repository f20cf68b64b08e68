- name: Stop the members that are to be added afresh, and the API servers that depend on them
  static_pods:
    components: "{{ ['kube-apiserver', 'etcd'] if kubeadm_node.local_etcd else ['etcd'] }}"
    state: stopped
