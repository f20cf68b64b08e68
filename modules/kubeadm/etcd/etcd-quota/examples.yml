- name: Give etcd 4 GiB
  etcd_quota:
    bytes: 4GiB
  throttle: 1
