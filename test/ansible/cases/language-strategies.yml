# case: { hosts: 3 }
- hosts: two:three:one
  order: reverse_inventory
  serial: 2
  gather_facts: false
  tasks:
    - &batch
      name: Show the batch
      debug: { msg: ['{{ ansible_play_batch }}', '{{ ansible_play_hosts }}', '{{ ansible_play_hosts_all }}'] }

- { hosts: all, order: sorted, serial: 2, gather_facts: false, tasks: [*batch] }
- { hosts: all, order: "{{ 'reverse_sorted' }}", serial: 2, gather_facts: false, tasks: [*batch] }

- hosts: all
  strategy: free
  gather_facts: false
  tasks:
    - name: The first waits for what the last does later
      wait_for: { path: '{{ hostvars.three.sandbox }}/passed', timeout: 30, sleep: 0 }
      when: inventory_hostname == 'one'
    - name: Pass
      copy: { content: '', dest: '{{ sandbox }}/passed' }
      notify: Handle
    - name: Take turns
      shell: mkdir ../turn && sleep 0.05 && rmdir ../turn
      args: { chdir: '{{ sandbox }}' }
      throttle: 1
    - { name: Runs on each all the same, debug: { msg: once }, run_once: true }
    - block:
        - { name: Fail on one, fail: { msg: stop }, when: inventory_hostname == 'two' }
      rescue:
        - { name: Rescue it, debug: { msg: rescued } }
  handlers:
    - { name: Handle, debug: { msg: handled } }

- hosts: all
  strategy: host_pinned
  gather_facts: false
  tasks:
    - name: Break a loop
      debug: { msg: '{{ item }}' }
      loop: [1, 2, 3]
      register: round
      loop_control: { break_when: [item > 1, round.msg == 2] }
