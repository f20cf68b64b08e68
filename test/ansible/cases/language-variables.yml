# case: { hosts: 3, inventory: language/inventory/hosts.ini, arguments: [-e, layer_g=extra, -e, '{"typed": [1]}'] }
- name: Precedence
  hosts: planes
  gather_facts: false
  vars: { layer_c: play, layer_f: play, layer_g: play, chain: '{{ link }}!', link: '{{ late | default(0) }}' }
  vars_files:
    - [language/vars/none.yml, "language/vars/{{ 'first' }}.yml"]
  tasks:
    - include_role: { name: extra, tasks_from: layers }
    - vars: { layer_d: block, layer_e: block }
      block:
        - import_role: { name: extra, tasks_from: layers }
          vars: { layer_e: import }
    - { name: Load, include_vars: language/vars/second.yml }
    - { name: Set, set_fact: { layer_f: fact, layer_g: fact, late: 1 } }
    - name: Task variables
      debug: { msg: '{{ [layer_d, layer_e, layer_f, layer_g, chain, typed] }}' }
      vars: { layer_d: task, layer_e: task, layer_f: task }
    - include_role: { name: extra, tasks_from: layers }
      vars: { layer_f: include, layer_g: include }
    - { name: A cycle, debug: { msg: '{{ a }}' }, vars: { a: '{{ b }}', b: '{{ a }}' }, ignore_errors: true }
- name: Magic
  hosts: cluster:!three
  gather_facts: false
  vars: { of_the_play: 1 }
  tasks:
    - name: Groups
      debug: { msg: '{{ [group_names, groups.workers, groups.empty, groups.all, groups.ungrouped, near, far] }}' }
    - name: Other hosts
      debug:
        msg:
          - '{{ hostvars.one.own }} {{ hostvars.one.layer_f }} {{ hostvars.three.layer_g }}'
          - "{{ groups.cluster | map('extract', hostvars, 'rank') }} {{ hostvars.one.of_the_play is defined }}"
    - name: The run
      debug:
        msg:
          - '{{ [ansible_play_name, play_hosts, ansible_check_mode, ansible_diff_mode, ansible_verbosity] }}'
          - '{{ [inventory_hostname_short, playbook_dir, ansible_run_tags, ansible_skip_tags] }}'
          - "{{ ansible_version.full is version('2.15', '>=') }} {{ lookup('vars', 'rank') }}"
    - { name: Group, group_by: { key: 'rank {{ rank }}', parents: ranked } }
    - { name: Group again, group_by: 'key=rank-{{ rank }}' }
    - name: Add
      add_host: { name: 'new{{ item }}', groups: [added, workers], colour: 'blue{{ item }}' }
      loop: [1, 2]
    - { name: Add again, add_host: name=new1 group=added }
    - { name: New groups, debug: { msg: '{{ [group_names, groups.ranked, groups.workers] }}' } }
- hosts: empty
  tasks:
    - { name: Nobody, fail }
- hosts: "{{ 'added' }}:ranked[0]"
  gather_facts: false
  tasks:
    - { name: New hosts, debug: { msg: "{{ colour | default('none') }} {{ near }}" } }
