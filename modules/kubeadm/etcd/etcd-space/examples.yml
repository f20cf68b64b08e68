- name: See how full etcd is
  etcd_space:
  register: space
