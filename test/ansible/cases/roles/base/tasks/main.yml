- name: Variables
  debug:
    { msg: "{{ [role_name, role_path | basename, shared, overridden, common_default, extra_default | default('-')] }}" }
- { name: A file, copy: { src: motd, dest: '{{ sandbox }}/motd', mode: '0644' }, notify: Tell }
- { name: A template, template: { src: role.j2, dest: '{{ sandbox }}/role', mode: '0644' } }
- include_tasks: more.yml
