- name: Find out whether a new kernel waits for a reboot
  pending_reboot:
  register: pending
