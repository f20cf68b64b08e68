# case: { hosts: 5 }
- hosts: one:five
  gather_facts: false
  tasks:
    - block:
        - { name: A failure that runs once, fail, run_once: true }
      rescue:
        - { name: Is a failure of all, debug }
- hosts: all:!five
  gather_facts: false
  serial: [2, 1]
  tasks:
    - { name: Half of a batch and then all of one, fail, when: "inventory_hostname in ['one', 'three']" }
    - { name: Survivors, debug }
- hosts: all
  gather_facts: false
  tasks:
    - { name: The next play, debug }
