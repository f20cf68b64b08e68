- name: Let containers reach the host's files
  selinux:
    policy: targeted
    state: permissive
  when: ansible_selinux.status == 'enabled'
