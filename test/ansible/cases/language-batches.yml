# case: { hosts: 5 }
- hosts: all
  gather_facts: false
  serial: [1, 50%]
  handlers:
    - { name: Each batch has its handlers, debug: var=ansible_play_batch }
  tasks:
    - { name: Batch, debug: var=ansible_play_hosts, changed_when: true, notify: Each batch has its handlers }
    - { name: Once in each batch, set_fact: { leader: '{{ inventory_hostname }}' }, run_once: true }
    - { name: Leader, debug: var=leader, throttle: 1 }
- hosts: all
  gather_facts: false
  serial: '{{ 2 }}'
  tasks:
    - { meta: end_host, when: inventory_hostname == 'one' }
    - { meta: end_batch, when: "'three' in ansible_play_batch" }
    - { name: Not ended, debug: var=ansible_play_hosts }
- hosts: all
  gather_facts: false
  serial: 30%
  tasks:
    - { name: Before the end, debug }
    - { meta: end_play, when: inventory_hostname == 'two' }
    - { name: After the end, debug }
- hosts: all
  gather_facts: false
  serial: 4
  max_fail_percentage: 25
  tasks:
    - { name: A quarter may fail, fail, when: inventory_hostname == 'one' }
    - { name: Still going, debug }
    - { name: But no more, fail, when: inventory_hostname == 'two' }
    - { name: Stopped, debug }
- hosts: all
  gather_facts: false
  tasks:
    - { name: The next play, debug }
