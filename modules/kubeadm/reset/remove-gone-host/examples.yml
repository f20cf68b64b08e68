- name: Check that this host is really gone
  check_gone_host:
    targets: '{{ ansible_play_hosts_all }}'
  register: gone

- name: Remove its etcd member and its Node
  remove_gone_host:
    targets: '{{ ansible_play_hosts_all }}'
  when: gone.todo == 'remove'
