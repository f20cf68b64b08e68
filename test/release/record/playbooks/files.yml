- name: Each kind of change to files
  hosts: all
  gather_facts: false
  tasks:
    - name: Edit a file
      lineinfile: { path: /etc/hosts, line: '{{ item }}' }
      loop: [192.0.2.11 cp1, 192.0.2.21 w1]
    - name: Make a folder
      file: { path: /etc/site, state: directory, mode: '0750' }
    - name: Write a file
      copy: { dest: /etc/site/name, content: "{{ inventory_hostname }}\n", mode: '0640' }
    - name: Set a mode
      file: { path: /etc/motd, mode: '0600' }
    - name: Make a link
      file: { path: /etc/name, src: site/name, state: link }
    - name: Remove a folder
      file: { path: /etc/old, state: absent }
