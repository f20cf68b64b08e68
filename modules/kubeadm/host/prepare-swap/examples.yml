- name: Switch swap off for good
  prepare_swap:
