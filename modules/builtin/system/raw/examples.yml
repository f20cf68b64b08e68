- name: See why the agent cannot be stored on this host
  raw: df -h /var/lib
  register: space
  changed_when: false
