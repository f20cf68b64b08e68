- name: Restart kube-proxy and the CNI
  restart_network_pods:
    mapping: '{{ move.mapping }}'
    nodes: '{{ nodes }}'
  run_once: true
