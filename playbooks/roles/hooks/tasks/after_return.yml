- name: Run your tasks for after the node is back
  include_tasks: '{{ after_return | realpath }}'
  when: after_return | default('') is truthy
