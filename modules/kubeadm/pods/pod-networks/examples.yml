- name: Ask the cluster for its CNI and its pod ranges
  pod_networks:
  register: networks
  run_once: true
