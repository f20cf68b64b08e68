- name: Set the member's data aside
  set_etcd_data_aside:
