- name: Let the workloads settle
  pause:
    seconds: '{{ settle_seconds }}'
  when: settle_seconds | int > 0
