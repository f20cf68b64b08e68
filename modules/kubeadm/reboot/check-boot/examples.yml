- name: Check that the host would come back as a working node
  check_boot:
    kernel: '{{ pending.kernel }}'
    skip: [swap]
