- name: Restart kube-proxy and the CNI
  restart_network_pods: { mapping: '{{ ip_mapping }}', nodes: '{{ ip_nodes }}' }
  register: ip_restarted
  run_once: true

- name: Wait for every node at its new address
  verify_addresses:
    mapping: '{{ ip_mapping }}'
    nodes: '{{ ip_nodes }}'
    heard_from: '{{ ip_restarted.heard_from | default([]) }}'
  run_once: true

- name: Check that every etcd member is healthy
  etcd_quorum:

- name: Fetch pod logs through each API server
  verify_logs:

- import_role: { name: hooks, tasks_from: after_return }
  when: not ip_host.node.control_plane

# A preview does not see what the API and the network managers would have by now.
- name: List what still names an old address
  when: not (ansible_check_mode and ip_set_address)
  block:
    - name: List the files that still name an old address
      address_leftovers: { mapping: '{{ ip_mapping }}' }

    - name: List the objects that still name an old address
      address_leftovers_in_cluster: { mapping: '{{ ip_mapping }}' }
      run_once: true
