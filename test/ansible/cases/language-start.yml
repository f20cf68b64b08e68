# case: { hosts: 3, arguments: [--start-at-task, Here, --limit, '!three'] }
- hosts: all
  gather_facts: false
  tasks:
    - { name: Before the start, fail }
- hosts: all
  connection: local
  gather_subset: ['!all']
  gather_timeout: 5
  tasks:
    - { name: Still before it, fail }
    - { name: Here, debug: { msg: '{{ ansible_limit }} {{ ansible_system }} {{ ansible_mounts is defined }}' } }
    - { name: A pause, pause: { seconds: 1 }, register: paused, no_log: true }
    - { name: Is taken once for all, debug: { msg: '{{ [paused.delta >= 1, paused.user_input, paused.rc] }}' } }
