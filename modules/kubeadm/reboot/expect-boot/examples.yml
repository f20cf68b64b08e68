- name: Record which kernel is expected
  expect_boot:
    kernel: '{{ pending.kernel }}'

- name: Reboot
  reboot:
