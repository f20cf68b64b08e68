- name: Load overlay and br_netfilter where they are needed
  prepare_modules:
