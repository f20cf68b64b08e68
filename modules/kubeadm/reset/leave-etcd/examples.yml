- name: Remove this node's etcd member
  leave_etcd:
  when: reset.control_plane
