- name: Each thing that a run tells of
  hosts: all
  tasks:
    - debug: { msg: hello }
    - stat: { path: /etc/motd }
      delegate_to: w1
    - stat: { path: /nothing }
      register: nothing
      until: nothing.stat.exists
      retries: 1
      delay: 0
      ignore_errors: true
    - command: 'true'
    - confirm:
    - lineinfile: { path: /etc/motd, line: '{{ item }}' }
      loop: [one]
      notify: Handler
  handlers:
    - name: Handler
      debug: { var: inventory_hostname }
