- name: Its names
  debug: { msg: '{{ role_name }} {{ ansible_role_name }} {{ ansible_play_role_names }}' }
  changed_when: true
  notify: 'kubernetes/node : Restart'
