- name: Remove the CNI files that take precedence over flannel's
  cni_conflict:
    keep: 10-flannel.conflist
  register: conflict

- name: Recreate the pods that got a wrong address
  recreate_pods:
    node: '{{ kubeadm_node.name }}'
    uids: '{{ conflict.uids }}'
