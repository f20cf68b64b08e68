- name: Record that the node is done
  finish_upgrade:
