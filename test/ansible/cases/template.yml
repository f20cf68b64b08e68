# case: { twins: true }
- hosts: all
  gather_facts: false
  ignore_errors: true
  vars:
    peers: [{ name: a, port: 1 }, { name: b }, { name: c, port: 3 }]
  tasks:
    - { name: Rendered, template: { src: peers.j2, dest: '{{ sandbox }}/peers', mode: '0600' } }
    - { name: Again, template: { src: peers.j2, dest: '{{ sandbox }}/peers' } }
    - { name: Stripped, template: { src: peers.j2, dest: '{{ sandbox }}/peers', lstrip_blocks: true, backup: true } }
    - { name: Untrimmed, template: { src: peers.j2, dest: '{{ sandbox }}/untrimmed', trim_blocks: false } }
    - { name: For Windows, template: { src: peers.j2, dest: '{{ sandbox }}/crlf', newline_sequence: '\r\n' } }
    - { name: Into a folder, template: { src: peers.j2, dest: '{{ sandbox }}/sub/' } }
    - { name: Not forced, template: { src: peers.j2, dest: '{{ sandbox }}/crlf', force: false } }
    - { name: Undefined, template: { src: peers.j2, dest: '{{ sandbox }}/never' }, vars: { peers: [{ port: 1 }] } }
