# case: { hosts: 2 }
- hosts: all
  gather_facts: false
  vars: { folder: language/tasks }
  tasks:
    - { import_tasks: '{{ folder }}/show.yml', vars: { given: imported } }
    - { include_tasks: language/tasks/show.yml, vars: { given: included }, loop: [a, b] }
    - { include_tasks: { file: language/tasks/show.yml }, when: inventory_hostname == 'two' }
    - { include_tasks: language/tasks/show.yml, loop: [a, b], when: (item == 'a') == (inventory_hostname == 'one') }
    - { include_tasks: language/tasks/switch-off.yml, when: switch | default(true) }
    - { name: Switch on, set_fact: { switch: true } }
    - { import_tasks: language/tasks/switch-off.yml, when: switch }
    - block:
        - include_tasks: '{{ folder }}/{{ inventory_hostname }}.yml'
      rescue:
        - { name: Rescued from an include, debug }
    - include_tasks: { file: language/tasks/two.yml, apply: { ignore_errors: true } }
    - { include_tasks: '{{ item }}', with_first_found: [language/tasks/none.yml, language/tasks/show.yml] }
    - { name: Variables stay inside, debug: { msg: '{{ given is defined }}' } }
    - { name: Load, include_vars: language/vars/first.yml }
    - { name: Load under a name, include_vars: { file: language/vars/second.yml, name: loaded } }
    - { name: Load a folder, include_vars: { dir: language/vars, name: both } }
    - { name: Load the first found, include_vars: '{{ item }}', with_first_found: [none.yml, language/vars/second.yml] }
    - { name: Load nothing, include_vars: none.yml, ignore_errors: true }
    - { name: Loaded, debug: { msg: '{{ lazy }} {{ loaded }} {{ both.keys() | sort }} {{ layer_e }}' } }
- import_playbook: language/imported.yml
  vars: { given: to a playbook }
- import_playbook: language/imported.yml
  when: inventory_hostname == 'one'
  vars: { given: to one }
