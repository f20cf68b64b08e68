- name: Sign etcd's CA again, for five years
  sign_cas:
    cas: [etcd]
    valid_days: 1826
  register: signed
