- name: Wait for kube-proxy and CoreDNS
  wait_for_addons: { version: 1.34.3 }
  run_once: true
