# For a control plane or an etcd host that is still up. It is touched only while every etcd member is healthy.

- name: Take the cluster's lock, if the API answers
  cluster_lock: { optional: true }

- import_role: { name: hooks, tasks_from: before_drain }

- name: Wait until every etcd member is healthy
  etcd_quorum:

- name: Reissue the certificates
  addresses_in_certificates: { mapping: '{{ ip_mapping }}', keep_old: true }

- name: Edit the files
  addresses_in_files: { mapping: '{{ ip_mapping }}' }

- name: Restart kubelet, and the pods that have changed
  restart_moved_node: { mapping: '{{ ip_mapping }}' }

- name: Wait for the control plane
  static_pods:

- name: Update etcd's member list
  etcd_peer_url:

- import_role: { name: hooks, tasks_from: after_return }
