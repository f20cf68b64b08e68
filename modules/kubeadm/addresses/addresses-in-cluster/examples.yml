- name: Update kubeadm-config, kube-proxy, cluster-info and the CNI
  addresses_in_cluster:
    mapping: '{{ move.mapping }}'
  run_once: true
