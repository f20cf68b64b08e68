# etcd has gone back in time, and whatever watches the API may hold objects that no longer exist.

- name: Find out what each host is
  node_info:

- name: Restart kubelet
  systemd: { name: kubelet, state: restarted }

- name: Wait until the node runs no pod that the API does not know
  wait_for_unknown_pods: { node: '{{ kubeadm_node.name }}' }

- name: Wait until the node is Ready
  wait_for_node: { node: '{{ kubeadm_node.name }}' }
  when: not ansible_check_mode

- name: Restart kube-proxy, the CNI and CoreDNS
  restart_addons: { node: '{{ kubeadm_node.name }}' }
  when: not ansible_check_mode
