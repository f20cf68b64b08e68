- name: Add the new address, and log in there
  set_address:
    move: '{{ found.move }}'
    state: added

- name: Drop the old address, and log in again
  set_address:
    move: '{{ found.move }}'
    state: moved
