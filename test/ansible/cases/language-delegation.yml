# case: { hosts: 2 }
- hosts: all
  gather_facts: false
  tasks:
    - name: Variables stay those of the task's host
      shell: 'echo {{ inventory_hostname }} >>{{ hostvars.two.sandbox }}/visitors'
      delegate_to: two
      throttle: 1
    - { name: Once, command: 'echo {{ inventory_hostname }}', run_once: true, delegate_to: two, register: once }
    - { name: Registered everywhere, debug: var=once.stdout }
    - { name: The first host decides, debug, run_once: true, when: inventory_hostname == 'two' }
    - { name: To each, command: 'echo {{ item }}', delegate_to: '{{ item }}', loop: '{{ groups.all }}' }
    - { name: On the controller, command: pwd, delegate_to: localhost }
    - { name: Local action, local_action: command echo here, run_once: true }
    - { name: A fact stays at home, set_fact: { home: '{{ inventory_hostname }}' }, delegate_to: two }
    - name: Or goes to the delegate
      set_fact: { sent: '{{ inventory_hostname }}' }
      delegate_to: two
      delegate_facts: true
      when: inventory_hostname == 'one'
    - { name: Where they are, debug: { msg: "{{ home }} {{ sent | default('nothing') }}" } }
    - { name: A host that is down, add_host: { name: down, ansible_host: 127.0.0.1, ansible_port: 1 } }
- hosts: down:one
  gather_facts: false
  tasks:
    - { name: Unreachable is ignored, ping, ignore_unreachable: true, register: answer }
    - { name: And registered, debug: { msg: '{{ answer is unreachable }}' } }
    - block:
        - { name: Unreachable is no failure, ping, ignore_errors: true }
      rescue:
        - { name: So nothing is rescued, debug }
      always:
        - { name: Always, debug }
    - { name: Who is left, debug: var=ansible_play_hosts }
- hosts: localhost
  gather_facts: false
  tasks:
    - { name: The implicit localhost, command: 'echo {{ ansible_connection }}' }
