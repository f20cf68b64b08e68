- name: Take back a failed join
  undo_join:
