- name: Drop etcd's history
  etcd_compact:
  register: compacted
  run_once: true
