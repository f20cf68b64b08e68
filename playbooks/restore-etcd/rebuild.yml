- name: Give the fresh host the files of the lost one
  rebuild_control_plane:
    plan: '{{ etcd }}'
    identity: '{{ backup_identity | default(omit) }}'
  when: inventory_hostname == etcd.rebuild | default('')

- include_tasks: move-files.yml
  when: etcd.moved
