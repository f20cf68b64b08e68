- name: Say which kernel runs
  debug:
    msg: '{{ inventory_hostname }} runs {{ ansible_kernel }}'

- name: Show what node_info found, with -v only
  debug:
    var: kubeadm_node
    verbosity: 1
