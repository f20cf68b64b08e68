- name: A run that waits halfway
  hosts: all
  gather_facts: false
  tasks:
    - name: Before
      copy: { dest: /etc/motd, content: "{{ greeting }}\n" }
      register: before
      notify: Handler
    - name: Wait
      stat: { path: /etc/go }
      register: go
      until: go.stat.exists
      retries: 2
      delay: 60
    - name: After
      copy: { dest: /etc/after, content: '{{ greeting }} {{ before.changed }}' }
  handlers:
    - name: Handler
      copy: { dest: /etc/handled, content: 'yes' }
