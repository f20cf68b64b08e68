# Finds out what each host is, and sorts the hosts into these groups:
#   nodemend_control_planes  The hosts of an API server or an etcd member.
#   nodemend_api_servers     Those of them that have an API server.
#   nodemend_workers         All other hosts.

- name: Find out what each host is
  node_info:

- name: Refuse a second manifest for the same pod
  check_manifests:

- name: Sort the hosts into control planes and workers
  group_by:
    key: nodemend_{{ 'control_planes' if kubeadm_node.control_plane or 'etcd' in kubeadm_node.roles else 'workers' }}
  changed_when: false

- name: List the API servers
  group_by:
    key: nodemend_api_servers
  when: kubeadm_node.control_plane
  changed_when: false

- name: Require a control plane
  assert:
    that: not preflight_required_group or preflight_required_group in groups
    fail_msg: None of these hosts has an API server manifest. Add a control plane to the inventory and to --limit.
    quiet: true
  run_once: true
