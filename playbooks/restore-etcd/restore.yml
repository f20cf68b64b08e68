- name: Take the cluster's lock, if the API answers
  cluster_lock: { optional: true }
  run_once: true

- name: Find out what each host is
  node_info:

# On every member before any is stopped, so that a full disk or a lost connection costs nothing.
- name: Restore the snapshot beside the present data
  stage_etcd_restore:
    plan: '{{ etcd }}'
    identity: '{{ backup_identity | default(omit) }}'
  when: inventory_hostname in etcd.members

- import_role: { name: hooks, tasks_from: before_drain }

- import_role: { name: recovery, tasks_from: stop }

- name: Set the present data aside, and put the restored data in its place
  set_etcd_data_aside: { restored: true }

- name: Start etcd
  start_etcd:

- name: Wait for etcd's quorum
  wait_for_etcd:

- import_role: { name: recovery, tasks_from: start-api }

- import_role: { name: hooks, tasks_from: after_return }
