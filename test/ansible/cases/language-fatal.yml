# case: { hosts: 3 }
- hosts: all
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - { name: Ignored, fail, when: inventory_hostname == 'one', ignore_errors: true }
    - block:
        - { name: Rescued, fail, when: inventory_hostname == 'one' }
        - { name: Rest of the block, debug }
      rescue:
        - { name: Rescue, debug }
    - block:
        - { name: Fatal, fail, when: inventory_hostname == 'two' }
        - { name: Stopped, debug }
      always:
        - { name: Always, debug }
    - { name: Stopped too, debug }
- hosts: all
  gather_facts: false
  tasks:
    - { name: The next play, debug }
