# case: { hosts: 2 }
- hosts: all
  gather_facts: false
  tasks:
    - vars: { level: outer }
      block:
        - { name: One fails, fail: { msg: Broken }, when: inventory_hostname == 'one' }
        - { name: Two goes on, debug: var=level }
      rescue:
        - { name: Rescue, debug: { msg: '{{ ansible_failed_task.name }}: {{ ansible_failed_result.msg }}' } }
      always:
        - { name: Always, debug: var=ansible_play_hosts }
    - block:
        - block:
            - { name: Inner failure, command: 'false' }
          always:
            - { name: Inner always, debug }
        - { name: Passed over, debug }
      rescue:
        - block:
            - { name: Failure in a rescue, fail }
          rescue:
            - { name: Rescued twice, debug: var=ansible_failed_task.action }
    - when: go | default(true)
      block:
        - { name: The condition is read for each task, set_fact: { go: false } }
        - { name: So this is skipped, debug }
      always:
        - { name: And so is this, debug }
    - ignore_errors: true
      block:
        - { name: Ignored, command: 'false' }
      rescue:
        - { name: Needs no rescue, debug }
    - block:
        - { name: Undefined is rescued, debug: { msg: '{{ nothing }}' } }
      rescue:
        - { name: The rescue fails, fail, when: inventory_hostname == 'two' }
        - { name: Rest of the rescue, debug }
      always:
        - { name: Always after a failed rescue, debug }
    - { name: Who is left, debug: { msg: '{{ ansible_play_hosts }} {{ ansible_play_hosts_all }}' } }
- hosts: all
  gather_facts: false
  tasks:
    - { name: A failed host stays out, debug: var=ansible_play_batch }
    - meta: clear_host_errors
- hosts: all
  gather_facts: false
  tasks:
    - { name: Until its errors are cleared, debug: var=ansible_play_batch }
    - block:
        - { name: Before always, debug }
      always:
        - { name: Always fails, fail, when: inventory_hostname == 'one' }
        - { name: Rest of always, debug }
