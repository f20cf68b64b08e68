# For a play that takes the control planes one at a time.

- name: Take the cluster's lock, if the API answers
  cluster_lock: { optional: true }

- import_role: { name: hooks, tasks_from: before_drain }

- name: Wait until every etcd member is healthy
  etcd_quorum:

- name: Restart etcd, and check the certificates that it serves
  static_pods:
    components: [etcd]
    restart: '{{ renewed.etcd }}'

- name: Restart what is older than its certificates, and check what it serves
  static_pods:

- import_role: { name: hooks, tasks_from: after_return }
