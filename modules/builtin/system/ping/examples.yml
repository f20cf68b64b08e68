- name: Check that the host can be managed
  ping:
