- name: Check that the cluster stays available without this node, and that it can join again
  reset_preflight:
    rejoin: '{{ rejoin }}'
    again: '{{ again }}'
    destroy_cluster: '{{ destroy_cluster | default(omit) }}'
    ignore_preflight_errors: '{{ join_ignore_preflight_errors | default(omit) }}'
    fresh_manifests: '{{ fresh_manifests | default(omit) }}'
    fresh_kubelet_config: '{{ fresh_kubelet_config | default(omit) }}'
    allow_cluster_api: '{{ allow_cluster_api }}'
    targets: '{{ reset_targets }}'
  register: reset
