- hosts: all
  gather_facts: false
  pre_tasks:
    - { name: Seen before the role, debug: { msg: '{{ base_default }} {{ base_var }}' } }
  roles:
    - common
    - base
    - base
    - { role: base, overridden: parameter }
    - { role: common, vars: { flavour: vars } }
    - { role: extra, when: false }
  tasks:
    - { name: Seen after it, debug: { msg: '{{ shared }} {{ overridden }} {{ flavour }} {{ role_name is defined }}' } }
- hosts: all
  gather_facts: false
  tasks:
    - include_role: { name: extra }
      vars: { extra_default: given }
      loop: [a, b]
    - { name: Private, debug: { msg: '{{ extra_var is defined }} {{ base_var is defined }}' } }
    - include_role: { name: "{{ 'extra' }}", tasks_from: other, public: true }
    - { name: Public, debug: var=extra_var }
    - { name: Imports are seen early, debug: var=common_default }
    - import_role: { name: common }
    - { import_role: { name: common }, vars: { flavour: again } }
    - include_role: { name: base }
- hosts: all
  gather_facts: false
  roles: [kubernetes/node, lab.tools.greeter]
