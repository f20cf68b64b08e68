- name: Delete the Node of a host that has been reset
  delete_node:
    node: '{{ reset.name }}'
