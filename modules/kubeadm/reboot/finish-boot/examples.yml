- name: Record that the reboot has been verified
  finish_boot:
