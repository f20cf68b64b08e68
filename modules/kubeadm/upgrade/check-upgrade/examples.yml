- name: Find out what would break
  check_upgrade: { upgrade: '{{ upgrade }}' }
  register: checked
