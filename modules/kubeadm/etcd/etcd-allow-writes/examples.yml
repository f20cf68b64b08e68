- name: Let etcd take writes again
  etcd_allow_writes:
    quota: 2GiB
  run_once: true
