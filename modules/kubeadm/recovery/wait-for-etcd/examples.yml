- name: Wait for etcd's quorum and the API
  wait_for_etcd:
    api: true
