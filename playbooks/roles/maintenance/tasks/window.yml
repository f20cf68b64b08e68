- name: Keep to the maintenance window
  maintenance_window:
    window: '{{ window }}'
  when: window is defined
