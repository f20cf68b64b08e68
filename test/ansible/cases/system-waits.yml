# case: { twins: true, web: true }
- hosts: all
  gather_facts: false
  ignore_errors: true
  vars:
    address: "{{ web.split('//')[1].split(':') }}"
  tasks:
    - copy: { content: "starting\nready on 6443\n", dest: '{{ sandbox }}/log' }
    - { name: A file, wait_for: { path: '{{ sandbox }}/log' } }
    - { name: A line, wait_for: { path: '{{ sandbox }}/log', search_regex: '^(ready) on (?P<port>\d+)$' } }
    - { name: No file, wait_for: { path: '{{ sandbox }}/none', state: absent } }
    - { name: Too late, wait_for: { path: '{{ sandbox }}/none', timeout: 0 } }
    - { name: Too late for a line, wait_for: { path: '{{ sandbox }}/log', search_regex: x, timeout: 0, msg: Never } }
    - { name: A port, wait_for: { host: '{{ address[0] }}', port: '{{ address[1] }}' }, no_log: true }
    - { name: A closed port, wait_for: { port: 1, state: stopped } }
    - { name: Too late for a port, wait_for: { port: 1, timeout: 0 } }
    - { name: Only time, wait_for: timeout=0 }
    - { name: A connection, wait_for_connection: { timeout: 30 } }
