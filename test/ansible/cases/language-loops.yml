- hosts: all
  gather_facts: false
  vars:
    nodes: [{ name: cp1, ip: 1 }, { name: w1, ip: 2 }]
    ports: { api: 6443, etcd: 2379 }
  tasks:
    - { name: Loop, debug: { msg: '{{ item.name }}' }, loop: '{{ nodes }}', register: looped }
    - { name: Registered loop, debug: { msg: "{{ looped.results | map(attribute='msg') }} {{ looped.changed }}" } }
    - { name: Loop keeps lists, debug: var=item, loop: [[1, 2], 3] }
    - { name: Items flatten once, debug: var=item, with_items: [[1, [2]], 3] }
    - { name: One item, debug: var=item, with_items: alone }
    - { name: A list, debug: var=item, with_list: [[1], 2] }
    - { name: Dict, debug: { msg: '{{ item.key }}={{ item.value }}' }, with_dict: '{{ ports }}' }
    - { name: Nested, debug: { msg: '{{ item[0] }}{{ item.1 }}' }, with_nested: [[a, b], '{{ [1, 2] }}'] }
    - { name: Glob, debug: { msg: '{{ item | basename }}' }, with_fileglob: ['site/*.sh', 'none/*'] }
    - { name: First found, debug: var=item, with_first_found: [none.txt, hello.txt] }
    - name: First found in paths
      debug: var=item
      with_first_found: [{ files: [none.yml, first.yml], paths: [language/vars] }]
    - { name: None found, debug: var=item, with_first_found: [{ files: [none.yml], skip: true }] }
    - { name: Empty, debug: var=item, loop: [], register: empty }
    - { name: Empty is skipped, debug: { msg: '{{ empty is skipped }} {{ empty.results }} {{ empty is changed }}' } }
    - { name: Some skipped, debug: var=item, loop: [1, 2], when: item > 1, register: some }
    - { name: Which, debug: { msg: "{{ some.results | select('skipped') | map(attribute='item') }}" } }
    - { name: All skipped, debug: var=item, loop: [1, 2], when: false }
    - { name: Skipped before the list is needed, debug: var=item, loop: '{{ nothing }}', when: nothing is defined }
    - { name: Not a list, debug: var=item, loop: '{{ ports }}', ignore_errors: true }
    - { name: Undefined list, debug: var=item, loop: '{{ nothing }}', ignore_errors: true }
    - name: Control
      debug: { msg: '{{ at }} {{ node.name }} {{ ansible_loop_var }} {{ ansible_index_var }}' }
      loop: '{{ nodes }}'
      loop_control: { loop_var: node, index_var: at, label: '{{ node.name }}', pause: 0 }
    - { name: Extended, debug: var=ansible_loop, loop: [a, b], loop_control: { extended: true } }
    - { name: Gather, set_fact: { sum: '{{ sum | default(0) + item }}' }, loop: [1, 2, 3] }
    - { name: Gathered, debug: var=sum }
    - name: One fails, and the rest run
      command: 'test {{ item }} != 2'
      loop: [1, 2, 3]
      register: tried
      changed_when: item == 3 and tried.rc == 0
      ignore_errors: true
    - { name: Failed loop, debug: { msg: "{{ tried is failed }} {{ tried.results | map(attribute='failed') }}" } }
    - { name: Variables see the item, debug: var=double, vars: { double: '{{ item * 2 }}' }, loop: [1, 2] }
    - { name: The item is gone, debug: { msg: '{{ item is defined }}' } }
    - name: Until
      shell: 'echo x >>{{ sandbox }}/tries; wc -l <{{ sandbox }}/tries'
      register: tries
      until: tries.stdout | int >= 3
      retries: 5
      delay: 0
    - name: Out of retries
      shell: 'echo x >>{{ sandbox }}/spent'
      register: spent
      until: false
      retries: 2
      delay: 0
      ignore_errors: true
    - name: Retries alone wait for success
      shell: 'echo x >>{{ sandbox }}/alone; test $(wc -l <{{ sandbox }}/alone) = 2'
      retries: 3
      delay: 0
    - { name: Until in a loop, command: 'echo {{ item }}', loop: [a, b], register: r, until: r.stdout == item }
