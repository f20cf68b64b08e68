- name: Keep the flag across upgrades
  kubeadm_settings:
    nodes:
      - node: cp1
        settings:
          kube-apiserver: { flags: { event-ttl: 2h } }
  run_once: true
