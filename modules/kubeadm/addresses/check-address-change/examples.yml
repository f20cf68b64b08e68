- name: Check that every host can take the change, before any is touched
  check_address_change:
    mapping: '{{ move.mapping }}'
