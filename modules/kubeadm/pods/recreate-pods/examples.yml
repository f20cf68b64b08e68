- name: Recreate the pods of kube-proxy and the CNI that hold a stale token
  recreate_pods:
    node: '{{ kubeadm_node.name }}'
    uids: '{{ stale.uids }}'
    network: true
