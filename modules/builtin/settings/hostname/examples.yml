- name: Name the host as the inventory does
  hostname:
    name: '{{ inventory_hostname }}'
