- name: Switch forwarding on for good, and raise the limits that are near
  prepare_sysctls:
