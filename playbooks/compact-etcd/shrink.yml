- name: Take the cluster's lock, if the API answers
  cluster_lock: { optional: true }
  run_once: true

- name: Drop the history
  etcd_compact:
  register: compacted
  run_once: true

# Raising the quota has restarted the leader.
- name: See which member leads now
  etcd_space:
  register: etcd_now

- name: Defragment the followers, one at a time
  etcd_defragment: &defragment
    compacted: '{{ compacted.revision }}'
    allow_downtime: '{{ allow_downtime }}'
  when: not etcd_now.leader
  throttle: 1

- name: Defragment the leader
  etcd_defragment: *defragment
  when: etcd_now.leader
  throttle: 1
