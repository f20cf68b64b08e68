- name: Read the versions of each node
  upgrade_status:
  register: status
