- name: Add a group for etcd
  group:
    name: etcd
    system: true
