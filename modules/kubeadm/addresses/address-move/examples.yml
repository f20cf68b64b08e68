- name: Find what manages the address, and check the new one
  address_move:
    from: 192.0.2.21
    to: 198.51.100.21
    prefix: 24
    gateway: 198.51.100.1
  register: found
