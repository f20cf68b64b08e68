- name: Delete logs where a disk is short
  free_disk:
