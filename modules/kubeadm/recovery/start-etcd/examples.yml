- name: Start the member again
  start_etcd:

- name: Start a member that has just been added
  start_etcd:
    initial_cluster: '{{ added.initial_cluster }}'
