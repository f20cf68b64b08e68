# case: { hosts: 2 }
- hosts: all
  gather_facts: false
  vars:
    users:
      - { name: ann, ssh: { keys: [k1, k2] } }
      - { name: bob }
    ports: [80, [443]]
    last: 3
  tasks:
    - name: A sequence
      debug: { msg: '{{ item }}' }
      with_sequence: start=1 end={{ last }} stride=2 format=w%02d
      register: sequence
    - name: Subelements
      debug: { msg: '{{ item.0.name }} {{ item.1 }}' }
      with_subelements: ['{{ users }}', ssh.keys, { skip_missing: true }]
      register: subelements
    - name: Together
      debug: { msg: '{{ item }}' }
      with_together: ['{{ ports }}', [a, b, c]]
      register: together
    - name: Indexed, without the list of all
      debug: { msg: '{{ item.0 }} {{ item.1 }} {{ ansible_loop.allitems is defined }}' }
      with_indexed_items: '{{ ports }}'
      loop_control: { extended: true, extended_allitems: false }
      register: indexed
    - name: Flattened
      debug: { msg: '{{ item }}' }
      with_flattened: ['{{ ports }}', '{{ nowhere | default([]) }}', x]
      register: flattened
    - name: A full name
      debug: { msg: '{{ item }}' }
      with_community.general.cartesian: [[1, 2], '{{ ports }}']
      register: cartesian
    - name: Hosts
      debug: { msg: '{{ item }}' }
      with_inventory_hostnames: all:!{{ inventory_hostname }}
      register: others
    - name: Give each host a list
      set_fact: { peers__own: ['{{ inventory_hostname }}'] }
    - name: Merge the lists of all hosts
      debug:
        msg: "{{ lookup('community.general.merge_variables', '^peers__', initial_value=[0], groups=['all']) }}"
      register: merged
    - name: Lines
      debug: { msg: '{{ item }}' }
      with_lines: printf '%s\n' a {{ last }}
      register: lines
