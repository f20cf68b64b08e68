- name: Save what the node needs to join again
  save_node:

- name: Reset the node, once it has been drained and has left etcd
  kubeadm_reset:
