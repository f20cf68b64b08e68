- name: Run your tasks for before the node is disrupted
  include_tasks: '{{ before_drain | realpath }}'
  when: before_drain | default('') is truthy
