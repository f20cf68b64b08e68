- name: Shrink each member's database
  etcd_defragment:
  throttle: 1
