- name: Look up the account of etcd
  getent:
    database: passwd
    key: etcd

- name: Show its home
  debug:
    msg: '{{ ansible_facts.getent_passwd.etcd[4] }}'
