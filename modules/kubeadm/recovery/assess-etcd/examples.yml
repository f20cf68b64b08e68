- name: Find out whether etcd can get its quorum back
  assess_etcd:
    lost_members: [cp2]
  register: etcd
