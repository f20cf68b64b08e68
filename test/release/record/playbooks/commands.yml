- name: A command and a request, which have no inverse
  hosts: cp1
  become: true
  gather_facts: false
  tasks:
    - command: echo hello
    - uri: { url: 'https://127.0.0.1:6443/healthz', method: POST, validate_certs: false, status_code: [200, 403] }
    - block:
        - drain: { node: w1 }
