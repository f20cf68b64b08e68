- name: Show the roles
  debug:
    msg:
      - '{{ [role_names, ansible_play_role_names, ansible_dependent_role_names, ansible_role_names | sort] }}'
      - '{{ ansible_parent_role_names | default("none") }}'
      - '{{ ansible_parent_role_paths | default([]) }}'
      - '{{ [ansible_collection_name, role_uuid | length, ansible_search_path] }}'
- block:
    - { meta: end_role, when: inventory_hostname == 'one' }
    - { name: Not on the first host, debug: { msg: still here } }
