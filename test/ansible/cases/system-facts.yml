- hosts: all
  tasks:
    - name: Both spellings
      debug:
        msg:
          - '{{ ansible_system }}'
          - '{{ ansible_os_family == ansible_facts.os_family }}'
          - "{{ ansible_facts['kernel'] == hostvars.one.ansible_kernel }}"
          - '{{ ansible_facts.ansible_kernel is defined }}'
          - '{{ ansible_local }} {{ ansible_facts.ansible_local }}'
    - copy: { dest: '{{ sandbox }}/ini.fact', content: "[rack]\nRow = 4\n", mode: '0644' }
    - copy: { dest: '{{ sandbox }}/run.fact', content: "#!/bin/sh\necho '[1, true]'\n", mode: '0755' }
    - { name: Local facts, setup: { fact_path: '{{ sandbox }}', filter: ansible_local } }
    - { name: Are read, debug: var=ansible_local }
    - name: Subsets and filters
      setup: { gather_subset: '{{ item }}', filter: [ansible_memtotal*, interfaces, ansible_os_family] }
      loop: [all, '!all', '!hardware', 'all,!hardware', '!all,!min,network', '!all,default_ipv4', hardware]
      register: subsets
    - name: Choose facts
      debug:
        msg: "{{ subsets.results | map(attribute='ansible_facts') | map('select', 'match', 'ansible') | map('sort') }}"
- hosts: all
  gather_facts: false
  tasks:
    - { name: Facts outlive a play, debug: var=ansible_system }
    - meta: clear_facts
    - { name: Until they are cleared, debug: { msg: '{{ ansible_system is defined }}' } }
