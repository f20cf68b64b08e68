- name: Prove that the node can be spared and can join again
  check_reset:
    rejoin: '{{ rejoin | default(omit) }}'
    again: '{{ again | default(omit) }}'
    destroy_cluster: '{{ destroy_cluster | default(omit) }}'
    ignore_preflight_errors: '{{ join_ignore_preflight_errors | default(omit) }}'
    fresh_manifests: '{{ fresh_manifests | default(omit) }}'
    fresh_kubelet_config: '{{ fresh_kubelet_config | default(omit) }}'
    allow_cluster_api: '{{ allow_cluster_api | default(omit) }}'
    targets: '{{ reset_targets }}'
  register: reset
