- name: Join
  join_cluster: { join: '{{ joining }}' }

- name: Record that the node is done
  finish_joining:
