- name: Add an account for etcd
  user:
    name: etcd
    system: true
    shell: /usr/sbin/nologin
    create_home: false

- name: Let an operator use sudo
  user:
    name: alice
    groups: sudo
    append: true
