- name: Find out what fills etcd
  etcd_contents:
  register: contents
  run_once: true
