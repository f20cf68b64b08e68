- hosts: all
  gather_facts: false
  user: nobody
  vars: { writer: copy, content: from the defaults }
  vars_files: [language/vars/part.yml]
  module_defaults:
    ansible.builtin.copy: { content: '{{ content }}', mode: '0640' }
  tasks:
    - name: A default fills in
      copy: { dest: '{{ sandbox }}/default' }
    - name: An argument wins over a default, even if it is omitted
      copy: { dest: '{{ sandbox }}/own', content: own, mode: '{{ omit }}' }
    - name: Inner defaults replace the outer ones
      copy: { dest: '{{ sandbox }}/inner' }
      module_defaults: { copy: { content: inner } }
    - name: A template chooses the module
      action: '{{ writer }} dest={{ sandbox }}/chosen content=chosen'
    - import_tasks: 'language/tasks/{{ part }}.yml'
      changed_when: true
      register: imported
    - name: An import registers nothing
      debug: { var: imported is defined }
    - name: An include breaks off
      include_tasks: language/tasks/item.yml
      loop: [1, 2, 3]
      loop_control: { break_when: item == 2 }
    - name: A mistake that is never reached
      file: { path: '{{ sandbox }}/{{ 1 | no_such_filter }}', no_such_argument: 1 }
      when: false
    - name: A file that is never reached
      include_tasks: gone.yml
      when: false
    - name: A mistake that is reached
      file: { path: '{{ sandbox }}/never', no_such_argument: 1 }
      when: true
      ignore_errors: true
