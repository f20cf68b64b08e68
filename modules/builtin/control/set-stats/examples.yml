- name: Count the nodes that were upgraded
  set_stats:
    data:
      upgraded: 1
