# An import may name another Node under its `vars`.
drain_node_name: '{{ kubeadm_node.name }}'
