- name: Give admin.conf its rights back
  admin_binding:
  when: inventory_hostname == 'cp1'
