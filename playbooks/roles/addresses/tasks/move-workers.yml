- import_role: { name: hooks, tasks_from: before_drain }
  when: not ip_host.node.control_plane

- name: Edit the workers' files
  addresses_in_files: { mapping: '{{ ip_mapping }}' }
  when: not ip_host.node.control_plane

- name: Restart the workers' kubelets
  restart_moved_node: { mapping: '{{ ip_mapping }}' }
  throttle: '{{ 1 if ip_set_address else 0 }}'
  when: not ip_host.node.control_plane

- name: Take the cluster's lock, if control planes are to change again
  cluster_lock: { optional: true }
  when: ip_mapping.pairs | length > ip_found.mapping.pairs | length
  run_once: true

# The loop takes one control plane at a time.
- name: Bring the workers' addresses to the control planes
  include_tasks: add-worker-addresses.yml
  loop: '{{ groups.ip_control_planes | default([]) }}'
  when: inventory_hostname == item and ip_mapping.pairs | length > ip_found.mapping.pairs | length

- name: Renew the serving certificates that kubelets get from the cluster
  when: ip_host.node.serving_bootstrap
  block:
    - name: Wait for kubelet to ask for a new serving certificate
      kubelet_serving_request: { node: '{{ ip_host.node }}' }

    - name: Approve that request
      kubelet_serving_request: { node: '{{ ip_host.node }}', approve: true }
