- name: Add a replacement worker to this run
  add_host:
    name: w4
    groups: [workers]
    ansible_host: 192.0.2.24
