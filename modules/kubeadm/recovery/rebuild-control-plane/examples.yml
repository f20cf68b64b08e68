- name: Give the fresh host the files of the lost one
  rebuild_control_plane:
    plan: '{{ etcd }}'
