- name: Its names
  debug: { msg: '{{ role_name }} {{ ansible_role_name }}' }
  changed_when: true
  notify: ['lab.tools.greeter : Greet', 'greeter : Wave']
