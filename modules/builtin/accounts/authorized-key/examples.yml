- name: Let an operator log in from the jump host
  authorized_key:
    user: alice
    key: "{{ lookup('file', 'alice.pub') }}"
    key_options: from="10.0.0.1"
