- name: Print the commands that update kubectl and ssh on the controller
  own_machine_steps:
    mapping: '{{ move.mapping }}'
    nodes: '{{ nodes }}'
  run_once: true
