- name: Record that the reset is over, and delete the saved keys
  finish_reset:
